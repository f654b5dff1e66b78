#pragma once

#include <string>

namespace wmark {

// The address of a variable in the module that links Apache Arrow. The first call loads the module,
// so only jobs that need Arrow pay for its start. `need` begins the message if that fails.
[[nodiscard]] const void* find_in_arrow_module(const char* name, const std::string& need);

}  // namespace wmark
