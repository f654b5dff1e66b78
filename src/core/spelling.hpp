#pragma once

#include <cstddef>
#include <string_view>

namespace wmark {

// The Levenshtein distance.
[[nodiscard]] size_t edits_between(std::string_view one, std::string_view other);

// Whether `typed` could be a slip of the fingers for `name`, or an abbreviation of it.
[[nodiscard]] bool is_misspelling(std::string_view typed, std::string_view name);

}  // namespace wmark
