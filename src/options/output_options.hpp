#pragma once

#include <string>

#include "options/arguments.hpp"
#include "output/output.hpp"
#include "output/style.hpp"

// The options that say how results are shown.
namespace wmark {

[[nodiscard]] Style read_style(const Arguments& arguments, const Output& out,
                               OutputFormat on_terminal,
                               OutputFormat elsewhere = OutputFormat::json);

// For a job's or a ledger's rows, which unlike other results may be Parquet. They go to a path, a
// topic, "-" for the console, or nowhere if `rows_to` is empty.
[[nodiscard]] Style read_row_style(const Arguments& arguments, const std::string& rows_to,
                                   const Output& console);

// Refuses a name such as rows.csv.gz for a file that will hold text.
void check_names_plain_text(const std::string& path);

}  // namespace wmark
