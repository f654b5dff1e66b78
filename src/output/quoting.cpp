#include "output/quoting.hpp"

#include <absl/strings/str_replace.h>

#include "core/decimal_parser.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

void append_escaped(std::string& out, std::string_view text, std::string_view special,
                    char escape) {
  for (const char c : text) {
    if (special.contains(c)) out += escape;
    out += c;
  }
}

}  // namespace

void append_csv_text(std::string& out, std::string_view text) {
  const std::string_view start = trim(text).substr(0, 1);
  const bool is_formula =
      !start.empty() && start.find_first_of("=+-@") == 0 && !parse_decimal(text);
  const bool needs_quotes = text.empty() || text != trim(text) ||
                            text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (needs_quotes) out += '"';
  if (is_formula) out += '\'';
  append_escaped(out, text, "\"", '"');
  if (needs_quotes) out += '"';
}

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(
      printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  append_escaped(escaped, printable(text), "\\`*_[]|~$", '\\');
  // Not every renderer lets a backslash disarm these.
  return absl::StrReplaceAll(escaped, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace wmark
