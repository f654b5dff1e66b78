#pragma once

#include <string>

#include "cli/command.hpp"

namespace wmark {

// Adds what `arguments` lacks. Keys that only other commands take are passed over, so that one
// file can describe a job to all of them.
void add_config_file(const std::string& path, const Command& command, Arguments& arguments);

}  // namespace wmark
