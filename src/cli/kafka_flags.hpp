#pragma once

#include <vector>

#include "cli/command.hpp"
#include "input/input.hpp"

namespace wmark {

[[nodiscard]] std::vector<Flag> kafka_flags();
// Those that only `run` and `join` take.
[[nodiscard]] std::vector<Flag> kafka_job_flags();

// Checks the sources that `input` already has, and sets how topics are read.
void read_kafka_flags(const Arguments& arguments, InputOptions& input);

}  // namespace wmark
