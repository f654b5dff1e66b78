#include "core/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace wmark {

size_t edits_between(std::string_view one, std::string_view other) {
  std::vector<size_t> edits(other.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const char letter : one) {
    size_t diagonal = edits[0]++;
    for (size_t at = 1; at < edits.size(); ++at) {
      const size_t replaced = diagonal + (letter == other[at - 1] ? 0 : 1);
      diagonal = std::exchange(edits[at], std::min({replaced, edits[at] + 1, edits[at - 1] + 1}));
    }
  }
  return edits.back();
}

bool is_misspelling(std::string_view typed, std::string_view name) {
  return edits_between(typed, name) <= (name.size() + 2) / 4 ||
         (typed.size() == name.size() && std::ranges::is_permutation(typed, name)) ||
         (typed.size() >= 3 && name.starts_with(typed));
}

}  // namespace wmark
