#pragma once

#include "input/input.hpp"
#include "job/bad_records.hpp"
#include "options/arguments.hpp"

// The options that say where one run's events are and what it may spend on them. A Plan has none
// of these.
namespace wmark {

[[nodiscard]] InputOptions read_input(const Arguments& arguments, std::vector<InputSource> sources);
// The same for `run` and `join`, whose files may grow, rotate or come again.
[[nodiscard]] InputOptions read_job_input(const Arguments& arguments,
                                          std::vector<InputSource> sources);

[[nodiscard]] BadRecordOptions read_bad_records(const Arguments& arguments, bool skips_odd = false);
[[nodiscard]] size_t read_memory_limit(const Arguments& arguments);

}  // namespace wmark
