#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/tables/table_source.hpp"

// Recognises and opens Parquet and Arrow files.
namespace wmark {

inline constexpr size_t kTableSignatureBytes = 8;

// Judges a regular file by its first bytes.
[[nodiscard]] std::optional<TableFormat> table_format_in(std::string_view head);

// By default this loads the module that links Apache Arrow, so only such files pay for its start.
[[nodiscard]] std::unique_ptr<TableSource> open_table_file(const std::string& path,
                                                           TableFormat format);
// For a host that has an Arrow of its own. It comes before any reading.
void set_table_opener(TableOpener opener);

}  // namespace wmark
