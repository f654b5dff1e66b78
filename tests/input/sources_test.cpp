#include "input/reading.hpp"
#include "support/process.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

class Sources : public Reading {
 protected:
  std::string packed(const std::string& tool, const std::string& content) {
    folder_.write("plain", content);
    return shell(tool + " -c plain", folder_.path()).out;
  }
};

TEST_F(Sources, ArchivesMayHaveSeveralMembers) {
  const std::string lines = kLines;
  for (const char* tool : {"gzip", "zstd"}) {
    expect_clean("a", packed(tool, lines));
    expect_clean("a", packed(tool, "event_time;amount\n70;1,5\n5;2\n"));
    expect_clean(
        "a", packed(tool, lines.substr(0, 9)) + packed(tool, "") + packed(tool, lines.substr(9)));
  }
  expect_clean("a", packed("gzip", lines) + std::string(100, '\0'));
}

TEST_F(Sources, AnArchiveThatIsCutAnywhereIsAnError) {
  for (const char* tool : {"gzip", "zstd"}) {
    for (const char* content : {kLines, "event_time\n1\n"}) {
      const std::string member = packed(tool, content);
      for (size_t length = 0; length < 2 * member.size(); ++length) {
        if (length == member.size()) continue;
        const std::string path = folder_.write("cut.gz", (member + member).substr(0, length));
        EXPECT_THAT(wm("windows --size 1 --on-bad skip", {path}), FailsWith(4, "cut short"))
            << tool << " at " << length;
      }
    }
  }
}

TEST_F(Sources, ADamagedArchiveIsAnError) {
  for (const char* tool : {"gzip", "zstd"}) {
    std::string archive = packed(tool, kLines);
    EXPECT_THAT(wm(kCloseLine, {folder_.write("a", archive + "some other text")}),
                FailsWith(4, "archive"));
    archive[archive.size() - 6] ^= 1;
    EXPECT_THAT(wm(kCloseLine, {folder_.write("a", archive), "--on-bad=skip"}),
                FailsWith(4, "archive"));
  }
}

TEST_F(Sources, ALargeStreamReadsAlikeHoweverItComes) {
  wm_ok("gen --events", {std::to_string(scaled(50'000)), "-o", folder_.path("a")});
  const std::string expected = wm_ok(kCloseLine, {folder_.path("a")});
  for (const std::string source : {"cat a", "gzip -1c a", "zstd -c a"}) {
    EXPECT_EQ(shell(source + " | wm " + kCloseLine + "- --threads 4", folder_.path()).out, expected)
        << source;
  }
}

TEST_F(Sources, FilesAreReadAsGivenAndFoldersInNameOrder) {
  const std::string second = folder_.write("in/day=2/a.csv", "amount,event_time\n2,5");
  const std::string first = folder_.write("in/day=1/z.json", R"({"event_time":70,"amount":1.5})");
  folder_.write("in/empty", "");
  folder_.write("in/_SUCCESS", "done");
  folder_.write("in/.hidden", "not data");
  EXPECT_EQ(wm_ok(kCloseLine, {folder_.path("in")}), clean_);
  EXPECT_EQ(wm_ok(kCloseLine, {first, second}), clean_);
  EXPECT_THAT(wm_ok(kCloseLine, {second, first}), HasSubstr(R"("corrections":[])"));
}

TEST_F(Sources, LinksInAFolderCountNothingTwice) {
  folder_.write("in/day/a.jsonl", kLines);
  ASSERT_EQ(
      shell("ln -s day latest; ln -s day/a.jsonl newest; ln -s . loop", folder_.path("in")).code,
      0);
  EXPECT_EQ(wm_ok(kCloseLine, {folder_.path("in")}), clean_);
}

TEST_F(Sources, OrderBySortsAcrossFiles) {
  folder_.write("in/a.csv", "n,event_time,amount\n10,5,2\n");
  folder_.write("in/b.csv", "n,event_time,amount\n9,70,1.5\n");
  EXPECT_EQ(wm_ok(kCloseLine, {"--order-by=n", folder_.path("in")}), clean_);
  EXPECT_THAT(read("a.csv", "n,event_time\n1,1\n,2\n", "--order-by n"),
              FailsWith(4, "a.csv:3: n has no value"));
}

TEST_F(Sources, AnInputIsNeverOverwritten) {
  const std::string path = folder_.write("a.jsonl", kLines);
  EXPECT_THAT(wm(kCloseLine, {path, "--bad-out", path}), FailsWith(2, "input and an output"));
  EXPECT_EQ(folder_.read("a.jsonl"), kLines);
}

}  // namespace
}  // namespace wmark::test
