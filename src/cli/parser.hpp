#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "options/command.hpp"

namespace wmark {

// Reads the words that follow a command's name.
[[nodiscard]] Arguments parse_arguments(const Command& command, std::vector<std::string> words);

// The option that "--size" or "-o" names, if the command has it.
[[nodiscard]] const Option* option_spelled(const Command& command, std::string_view word);

}  // namespace wmark
