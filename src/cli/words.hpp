#pragma once

#include <string>
#include <vector>

#include "commands/console.hpp"
#include "options/arguments.hpp"

// The words of a command line. This is all of cli/ that the C++ library may include, for its
// `call(words)` and `Job(flags)`.
namespace wmark {

// Does what the words after `wm` say, and flushes the result. Throws on failure. `tables` follow
// the sources that the words name.
void execute(const std::vector<std::string>& words, Console& console,
             const std::vector<InputSource>& tables = {});

// Reads the words after `wm run`.
[[nodiscard]] Arguments parse_run_words(std::vector<std::string> words);

}  // namespace wmark
