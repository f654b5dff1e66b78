#include "options/suggestion.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "input/projection.hpp"

namespace wmark {
namespace {

std::string bare_name(std::string_view word) {
  std::string name = loose_name(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  std::ranges::replace(name, '_', '-');
  return name;
}

// The second is a longer name, such as group-by.
bool resembles(const std::string& typed, const std::string& name) {
  return is_misspelling(typed, name) || typed.ends_with('-' + name);
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& known,
                       const std::string& otherwise) {
  const std::string bare = bare_name(typed);
  std::vector<std::string> near = known;
  std::erase_if(near, [&](const std::string& name) { return !resembles(bare, bare_name(name)); });
  const auto nearest = std::ranges::min_element(
      near, {}, [&](const std::string& name) { return edits_between(bare, bare_name(name)); });
  return nearest == near.end() ? otherwise : "; did you mean " + *nearest + "?";
}

}  // namespace wmark
