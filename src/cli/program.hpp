#pragma once

#include <string>
#include <vector>

// This is all of cli/ that the Python module may include, for the `wm` that its wheel installs.
namespace wmark {

// The whole of `wm`, on the process's own streams and signals. Returns the exit code.
[[nodiscard]] int run_program(const std::vector<std::string>& words);

}  // namespace wmark
