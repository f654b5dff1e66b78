#pragma once

#include <string>

#include "cli/command.hpp"

namespace wmark {

[[nodiscard]] std::string program_help();
[[nodiscard]] std::string command_help(const Command& command);

}  // namespace wmark
