#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wmark {

// "; did you mean X?" for the nearest of `known`, or `otherwise` if none is near.
[[nodiscard]] std::string suggestion(std::string_view typed, const std::vector<std::string>& known,
                                     const std::string& otherwise);

}  // namespace wmark
