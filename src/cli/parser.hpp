#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace wmark {

// Reads the words that follow a command's name, and the --config file that they may name.
[[nodiscard]] Arguments parse_arguments(const Command& command, std::vector<std::string> words);

}  // namespace wmark
