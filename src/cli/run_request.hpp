#pragma once

#include <vector>

#include "cli/command.hpp"
#include "job/stream_job.hpp"

namespace wmark {

[[nodiscard]] std::vector<FlagGroup> run_flags();
[[nodiscard]] StreamJob read_run_flags(const Arguments& arguments, const Console& console);

}  // namespace wmark
