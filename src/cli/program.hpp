#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace wmark {

// Does what the words after `wm` say, and flushes the result. Throws on failure.
void execute(const std::vector<std::string>& words, Console& console);

// The whole of `wm`, on the process's own streams and signals. Returns the exit code.
[[nodiscard]] int run_program(const std::vector<std::string>& words);

}  // namespace wmark
