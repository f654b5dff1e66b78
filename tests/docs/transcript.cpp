#include "docs/transcript.hpp"

#include <span>
#include <sstream>
#include <stdexcept>

#include "core/text.hpp"

namespace wmark::test {
namespace {

constexpr std::string_view kEllipsis = "...";

std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool line_matches(std::string_view pattern, std::string_view line) {
  const size_t gap = pattern.find(kEllipsis);
  if (gap == std::string_view::npos) return pattern == line;
  if (!line.starts_with(pattern.substr(0, gap))) return false;
  for (size_t next = gap; next <= line.size(); ++next) {
    if (line_matches(pattern.substr(gap + kEllipsis.size()), line.substr(next))) return true;
  }
  return false;
}

bool lines_match(std::span<const std::string> patterns, std::span<const std::string> lines) {
  if (patterns.empty()) return lines.empty();
  if (trim(patterns[0]) != kEllipsis) {
    return !lines.empty() && line_matches(patterns[0], lines[0]) &&
           lines_match(patterns.subspan(1), lines.subspan(1));
  }
  for (size_t next = 0; next <= lines.size(); ++next) {
    if (lines_match(patterns.subspan(1), lines.subspan(next))) return true;
  }
  return false;
}

}  // namespace

std::vector<Exchange> exchanges_in(const std::string& markdown) {
  std::vector<Exchange> exchanges;
  bool in_console = false;
  bool has_command = false;
  size_t indent = 0;
  int number = 0;
  for (std::string line : split_lines(markdown)) {
    ++number;
    if (trim(line).starts_with("```")) {
      in_console = trim(line) == "```console";
      indent = line.find('`');
      has_command = false;
      continue;
    }
    if (!in_console) continue;
    line.erase(0, indent);
    if (has_command && exchanges.back().command.ends_with('\\')) {
      exchanges.back().command += '\n' + line;
    } else if (line.starts_with("$ ")) {
      exchanges.push_back({number, line.substr(2)});
      has_command = true;
    } else if (has_command) {
      exchanges.back().output += line + '\n';
    } else {
      throw std::runtime_error("line " + std::to_string(number) + " is the output of no command");
    }
  }
  return exchanges;
}

bool output_matches(const std::string& pattern, const std::string& output) {
  return lines_match(split_lines(pattern), split_lines(output));
}

}  // namespace wmark::test
