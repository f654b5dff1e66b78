#pragma once

#include <string>
#include <string_view>

namespace wmark {

// Appends a CSV cell. An apostrophe comes before text that a spreadsheet would run as a formula.
void append_csv_text(std::string& out, std::string_view text);

// Text for an HTML element or quoted attribute, and for a Markdown paragraph or table cell.
[[nodiscard]] std::string html_text(std::string_view text);
[[nodiscard]] std::string markdown_text(std::string_view text);

}  // namespace wmark
