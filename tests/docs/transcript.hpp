#pragma once

#include <string>
#include <vector>

// A fenced block marked `console` holds `$ command` lines, continued by a backslash, each followed
// by what it prints on stdout and stderr.
namespace wmark::test {

struct Exchange {
  int line = 0;
  std::string command;
  std::string output;
};

[[nodiscard]] std::vector<Exchange> exchanges_in(const std::string& markdown);

// In `pattern`, a line `...` stands for any lines, and `...` within a line for any text in it.
[[nodiscard]] bool output_matches(const std::string& pattern, const std::string& output);

}  // namespace wmark::test
