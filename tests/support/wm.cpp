#include "support/wm.hpp"

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include "cli/words.hpp"

namespace wmark::test {

Outcome wm_words(const std::vector<std::string>& words, const std::vector<InputSource>& tables) {
  Outcome outcome;
  Output out([&](std::string_view text) { outcome.out += text; });
  Console console{out, {}};
  console.environment.notify = [&](const std::string& message) {
    outcome.notices.push_back(message);
    outcome.err += "wm: " + message + '\n';
  };
  try {
    execute(words, console, tables);
  } catch (const Error& error) {
    outcome.code = static_cast<int>(error.kind());
    outcome.error = error.what();
    outcome.err += "wm: " + outcome.error + '\n';
  }
  return outcome;
}

Outcome wm(std::string_view line, const std::vector<std::string>& more) {
  std::vector<std::string> words = words_of(line);
  words.insert(words.end(), more.begin(), more.end());
  return wm_words(words);
}

std::string wm_ok(std::string_view line, const std::vector<std::string>& more) {
  const Outcome outcome = wm(line, more);
  EXPECT_EQ(outcome.code, 0) << "wm " << line << '\n' << outcome;
  return outcome.out;
}

std::vector<std::string> words_of(std::string_view line) {
  return absl::StrSplit(std::string(line), ' ', absl::SkipEmpty());
}

}  // namespace wmark::test
