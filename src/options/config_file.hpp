#pragma once

#include "options/command.hpp"

namespace wmark {

// Adds what `arguments` lacks from the TOML file that its `config` names, if any. Keys that only
// other commands take are passed over, so that one file can describe a job to all of them.
void add_config_file(const Command& command, Arguments& arguments);

}  // namespace wmark
