#include <gmock/gmock.h>

#include <filesystem>

#include "docs/transcript.hpp"
#include "options/command.hpp"
#include "support/process.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

namespace fs = std::filesystem;

void copy_examples(const TempFolder& folder) {
  fs::copy(source_path("examples"), folder.path("examples"), fs::copy_options::recursive);
}

TEST(Transcript, AnEllipsisMatchesOnlyWhatItShould) {
  EXPECT_TRUE(output_matches("a...d\n...\nz\n", "abcd\n1\n2\nz\n"));
  EXPECT_TRUE(output_matches("a\n...\n", "a\n"));
  EXPECT_FALSE(output_matches("a...d\n", "ab\ncd\n"));
  EXPECT_FALSE(output_matches("...\nz\n", "z\nmore\n"));
  EXPECT_FALSE(output_matches("", "anything\n"));
}

// A page's commands run in order in a folder of their own.
void expect_pages_to_hold(const std::vector<fs::path>& pages) {
  int commands = 0;
  for (const fs::path& page : pages) {
    if (page.extension() != ".md" || !fs::exists(page)) continue;
    const TempFolder folder;
    copy_examples(folder);
    for (const Exchange& exchange : exchanges_in(read_file(page))) {
      const std::string output = shell("exec 2>&1\n" + exchange.command, folder.path()).out;
      EXPECT_TRUE(output_matches(exchange.output, output))
          << page.string() << ':' << exchange.line << ": $ " << exchange.command << '\n'
          << output << "but the page shows\n"
          << exchange.output;
      ++commands;
    }
  }
  EXPECT_GT(commands, 0);
}

TEST(Docs, CommandsPrintWhatThePagesShow) {
  std::vector<fs::path> pages(fs::directory_iterator(source_path("docs")), {});
  pages.emplace_back(source_path("README.md"));
  expect_pages_to_hold(pages);
}

// Programs that follow the released manual must keep working, so these copies do not change.
TEST(Docs, TheReleasedManualStillHolds) {
  expect_pages_to_hold({fs::directory_iterator(source_path("tests/docs/released")), {}});
}

// They run in the order of `wm --help`, beside a sample named events.jsonl.
TEST(Docs, HelpExamplesWork) {
  const TempFolder folder;
  wm_ok("gen -o", {folder.path("events.jsonl")});
  for (const Command& command : all_commands()) {
    const std::string example(command.example);
    EXPECT_THAT(wm_ok(command.name, {"--help"}), testing::HasSubstr("Example:\n  wm "));
    const auto has = [&](const char* word) { return example.contains(word); };
    if (has("--follow") || has("--listen") || has("://")) continue;  // Endless, or needs a server.
    const Outcome outcome = shell("set -e\n" + example, folder.path());
    // An example may name a file of the reader's own, which is found missing after its flags pass.
    const bool lacks_file = outcome.code == static_cast<int>(ErrorKind::not_found);
    EXPECT_TRUE(outcome.code == 0 || lacks_file) << example << '\n' << outcome;
  }
}

TEST(Lab, LaunchersRunWm) {
  const TempFolder folder;
  copy_examples(folder);
  EXPECT_EQ(shell("python3 examples/lab/gen_stream.py", folder.path()).code, 0);
  EXPECT_EQ(folder.read("work/stream.jsonl"), wm_ok("gen"));
  EXPECT_EQ(shell("python3 examples/lab/wm.py skew work/stream.jsonl", folder.path()).out,
            wm_ok("skew", {folder.path("work/stream.jsonl")}));
  EXPECT_EQ(shell("python3 examples/lab/wm.py skew absent", folder.path()).code, 3);
}

TEST(Docs, TheDemoExplainsWhatTheReadmeQuotes) {
  const TempFolder folder;
  const Outcome outcome = shell(source_path("scripts/demo.sh"), folder.path());
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(read_file(source_path("README.md")),
              testing::HasSubstr("\n    " + outcome.out.substr(0, outcome.out.find('\n') + 1)));
}

}  // namespace
}  // namespace wmark::test
