#pragma once

#include "input/options.hpp"
#include "input/tables/c_interface.hpp"

namespace wmark {

// Throws an InputFault that names the type, if a field that is read has one that would be misread.
// Other columns may have any type.
void check_field_types(const ArrowSchema& table, const ReadOptions& options);

}  // namespace wmark
