#pragma once

#include "cli/command.hpp"
#include "job/fed_job.hpp"

namespace wmark {

[[nodiscard]] StreamJob read_fed_job(std::vector<std::string> flags, const Console& console);

}  // namespace wmark
