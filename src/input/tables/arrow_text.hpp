#pragma once

#include <string>

#include "input/tables/arrow_column.hpp"

namespace wmark {

// Appends the value as JSON would hold it. NaN is null, as pandas has it. A float takes the fewest
// digits that tell it from its neighbours, so 0.1 is exactly 0.1.
void append_as_json(std::string& out, ArrowColumn::Value value);

// The same for a field of a record: its name, a colon and its value.
void append_json_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row);

}  // namespace wmark
