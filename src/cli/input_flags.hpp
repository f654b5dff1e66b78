#pragma once

#include "cli/command.hpp"
#include "input/input.hpp"
#include "job/bad_records.hpp"

// The flags that say how events are read.
namespace wmark {

[[nodiscard]] FlagGroup input_flags();
// The projection holds only the two times; `add_amount` makes the amount its first number.
[[nodiscard]] InputOptions read_input_flags(const Arguments& arguments,
                                            const std::vector<std::string>& sources, Need ingest);
void add_amount(const Arguments& arguments, Projection& projection);
[[nodiscard]] BadRecordOptions read_bad_record_flags(const Arguments& arguments,
                                                     bool skips_odd = false);

}  // namespace wmark
