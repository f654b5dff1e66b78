#pragma once

#include "cli/command.hpp"
#include "output/style.hpp"

// The format of a job's or a ledger's rows, which unlike other results may be Parquet.
namespace wmark {

[[nodiscard]] FlagGroup row_format_flags();
// The rows go to a path, a topic, "-" for the console, or nowhere if `rows_to` is empty.
[[nodiscard]] Style read_row_format_flags(const Arguments& arguments, const std::string& rows_to,
                                          const Output& console);

// Refuses a name such as rows.csv.gz for a file that will hold text.
void check_names_plain_text(const std::string& path);

}  // namespace wmark
