#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// The loops that look at every byte of CSV, in vector instructions chosen at run time.
namespace wmark {

// How a cell holds a quote.
enum class Quoting : uint8_t {
  doubled,    // As RFC 4180 has it.
  backslash,  // Which also escapes a backslash, a separator or a line break.
  none,       // Quotes are text like any other.
};

struct CsvDialect {
  char separator = ',';
  char newline = '\n';
  Quoting quoting = Quoting::doubled;
};

// What a scan of CSV carries from one call to the next.
struct QuoteState {
  bool inside = false;
  bool at_lexeme_start = true;
  bool just_closed = false;
  bool is_escaped = false;  // The next byte.
};

struct CsvTokens {
  std::vector<uint32_t>
      lexeme_ends;  // Offsets. A buffer that only grows; `row_ends` says how much is valid.
  std::vector<uint32_t> row_ends;  // For each row, the index in `lexeme_ends` past its last cell.
  std::vector<uint32_t> suspects;  // Offsets of bytes that follow a closing quote and end no cell.
  bool has_doubled_quotes = false;
  bool has_quoted_newlines = false;
  bool ends_inside_quotes = false;
};

// In both of these a quote opens only at the start of a cell, spaces aside; elsewhere it is text.
// `text` begins at the start of a row.

// Scans from `from`, and returns the offset past the last row that ends there, or 0.
[[nodiscard]] size_t find_last_csv_row_end(std::string_view text, size_t from, CsvDialect dialect,
                                           QuoteState& state);

// The end of the text ends its last row.
void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens);

}  // namespace wmark
