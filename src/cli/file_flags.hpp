#pragma once

#include <vector>

#include "cli/command.hpp"
#include "input/input.hpp"

// How `run` and `join` treat files that grow, rotate or come again.
namespace wmark {

[[nodiscard]] std::vector<Flag> file_job_flags();
void read_file_job_flags(const Arguments& arguments, InputOptions& input);

}  // namespace wmark
