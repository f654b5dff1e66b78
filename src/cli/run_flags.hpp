#pragma once

#include <vector>

#include "cli/command.hpp"

namespace wmark {

[[nodiscard]] std::vector<FlagGroup> run_flags();
// Those that `run` and `join` share.
[[nodiscard]] std::vector<FlagGroup> stream_flags();

}  // namespace wmark
