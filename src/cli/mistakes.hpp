#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "core/error.hpp"

// Guesses at what a wrong command line meant.
namespace wmark {

// "; did you mean X?" for the nearest of `known`, or `otherwise` if none is near.
[[nodiscard]] std::string suggestion(std::string_view typed, const std::vector<std::string>& known,
                                     const std::string& otherwise);

// What to add to an error about an input that was probably not meant as one; often nothing.
[[nodiscard]] std::string hint_at_stray_input(const Error& error, const Command& command,
                                              const std::vector<std::string>& words);

}  // namespace wmark
