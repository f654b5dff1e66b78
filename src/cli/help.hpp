#pragma once

#include <string>

#include "options/command.hpp"

namespace wmark {

[[nodiscard]] std::string program_help();
[[nodiscard]] std::string command_help(const Command& command);
[[nodiscard]] std::string man_page();
// Throws a usage error unless the shell is bash, zsh or fish.
[[nodiscard]] std::string completion_script(const std::string& shell);

}  // namespace wmark
