#pragma once

#include <string>

#include "input/decoded_block.hpp"
#include "input/file_options.hpp"
#include "input/tables/table_source.hpp"

// Lets events be recognised by their values, however they are spelled, chunked or compressed.
namespace wmark {

// For each event, a hash of what the job reads of it.
[[nodiscard]] std::vector<uint64_t> hash_events(const Batch& batch, const FileOptions& options);

// Fills `lines` with a line of kBytesPerTableRow for each row, so that a table can be digested as
// text is.
void write_table_lines(const DecodedBlock& block, const std::vector<uint64_t>& hashes,
                       std::string& lines);

// A hash of every column of the first row.
[[nodiscard]] uint64_t first_row_fingerprint(TableSource& table, const ReadOptions& options);

}  // namespace wmark
