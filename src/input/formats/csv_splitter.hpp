#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time_parser.hpp"
#include "input/formats/format.hpp"
#include "input/formats/scan/csv_scan.hpp"

namespace wmark {

inline constexpr size_t kNoColumn = std::string_view::npos;
inline constexpr std::string_view kCsvSeparators = ",;\t|";

struct CsvLayout {
  CsvDialect dialect;
  std::string header;  // As written, without its line break.
  std::vector<std::string> names;
  std::vector<size_t> column_of_field;
  // Set unless the user has stated the quoting. The splitter uses it to find rows that a stray
  // quote has swallowed.
  std::optional<TimeSyntax> times;
};

[[nodiscard]] std::unique_ptr<Splitter> make_csv_splitter(CsvLayout layout);

// The text's first row, taken as a header. It has no names if a quote is never closed.
[[nodiscard]] CsvLayout first_csv_row(std::string_view text, CsvDialect dialect);

// A cell's value, without the spaces and quotes around it. `arena` holds it if it has escapes.
[[nodiscard]] std::string_view csv_value(std::string_view lexeme, CsvDialect dialect, Arena& arena);

}  // namespace wmark
