#pragma once

#include <string>

#include "input/decode_pipeline.hpp"
#include "input/file_options.hpp"
#include "input/tables/table_source.hpp"

// Lets a table be recognised as text is, however its rows are chunked, encoded or compressed.
namespace wmark {

// Makes `lines` a line of kBytesPerTableRow for each row: a hash of what the job reads of it.
void write_table_lines(const DecodedBlock& block, const FileOptions& options, std::string& lines);

// A hash of every column of the first row.
[[nodiscard]] uint64_t first_row_fingerprint(TableSource& table, const ReadOptions& options);

}  // namespace wmark
