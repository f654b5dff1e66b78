#include <gmock/gmock.h>

#include <sstream>

#include "options/command.hpp"
#include "support/process.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

TEST(Help, FitsEightyColumns) {
  std::string all = wm_ok("--help");
  for (const Command& command : all_commands()) all += wm_ok(command.name, {"--help"});
  std::istringstream lines(all);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80) << line;
}

TEST(Help, BeginsWithAnExampleThatWorks) {
  const TempFolder folder;
  const Outcome outcome = shell("wm --help | grep '^  wm ' | bash -e", folder.path());
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::HasSubstr("\"before\""));
}

TEST(Completions, OfBashKnowCommandsFlagsAndChoices) {
  const TempFolder folder;
  const auto completed = [&](const std::string& words) {
    return shell("source <(wm completions bash); COMP_WORDS=(wm " + words +
                     "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _wm; echo ${COMPREPLY[*]}",
                 folder.path())
        .out;
  };
  EXPECT_EQ(completed("ex"), "explain\n");
  EXPECT_EQ(completed("run x --size 1 --led"), "--ledger\n");
  EXPECT_EQ(completed("run --policy ''"), "update drop side\n");
  EXPECT_EQ(completed("show --view = s"), "sealed\n");
  EXPECT_EQ(completed("run --idle-timeout ="), "off\n");
  EXPECT_EQ(completed("run --replay ev"), "\n");
}

TEST(Completions, OfZshCanBeSourced) {
  const TempFolder folder;
  if (shell("command -v zsh", folder.path()).code != 0) GTEST_SKIP() << "there is no zsh";
  const Outcome outcome = shell(
      "zsh -fc 'autoload compinit; compinit -uD; source <(wm completions zsh); echo $_comps[wm]'",
      folder.path());
  EXPECT_EQ(outcome.out + outcome.err, "_wm\n");
}

TEST(Completions, OfFishKnowChoices) {
  const TempFolder folder;
  if (shell("command -v fish", folder.path()).code != 0) GTEST_SKIP() << "there is no fish";
  EXPECT_THAT(shell("fish -Nc 'wm completions fish | source; complete -C \"wm run --policy s\"'",
                    folder.path())
                  .out,
              testing::StartsWith("side\t"));
}

}  // namespace
}  // namespace wmark::test
