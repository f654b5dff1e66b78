#pragma once

#include <span>
#include <string>

#include "input/tables/arrow_column.hpp"

namespace wmark {

// Appends the value as JSON would hold it. NaN is null, as pandas has it. A float takes the fewest
// digits that tell it from its neighbours, so 0.1 is exactly 0.1.
void append_as_json(std::string& out, ArrowColumn::Value value);

// The same for these columns of a row, as a line of JSON Lines.
void append_json_line(std::string& out, const ArrowColumn& table, std::span<const int> columns,
                      int64_t row);

// A field's name, a colon and its value, for a table's fingerprint. Ledgers keep that, so this text
// must never change.
void append_json_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row);

}  // namespace wmark
