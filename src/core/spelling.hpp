#pragma once

#include <cstddef>
#include <string_view>

namespace wmark {

// The Levenshtein distance.
[[nodiscard]] size_t edits_between(std::string_view one, std::string_view other);

// True if `typed` could be a typo or an abbreviation of `name`.
[[nodiscard]] bool is_misspelling(std::string_view typed, std::string_view name);

}  // namespace wmark
