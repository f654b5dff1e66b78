#include "cli/mistakes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "input/projection.hpp"
#include "ledger/ledger_file.hpp"

namespace wmark {
namespace {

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

std::string bare_name(std::string_view word) {
  std::string name = loose_name(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  std::ranges::replace(name, '_', '-');
  return name;
}

// A slip of the fingers, an abbreviation, or a longer name such as group-by.
bool resembles(const std::string& typed, const std::string& name) {
  return edits_between(typed, name) <= (name.size() + 2) / 4 ||
         (typed.size() == name.size() && std::ranges::is_permutation(typed, name)) ||
         (typed.size() >= 3 && name.starts_with(typed)) || typed.ends_with('-' + name);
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

std::string hint_at_stray_input(const Error& error, const Command& command,
                                const std::vector<std::string>& words) {
  const auto culprit = std::ranges::find_if(words, [&](const std::string& word) {
    return std::string_view(error.what()).starts_with(word + ':');
  });
  if (culprit == words.end()) return "";
  if (error.kind() == ErrorKind::bad_data && looks_like_ledger(*culprit))
    return ". That file is a database, not events; wm show reads a ledger";
  // The command, an input, and then a flag and its value come before it.
  if (error.kind() != ErrorKind::not_found || culprit - words.begin() < 4) return "";
  const Flag* flag = command.flag_spelled(culprit[-2]);
  if (flag == nullptr || flag->value.empty() || words[1].starts_with('-')) return "";
  return "; if it is part of " + culprit[-2] + ", write one word: 5m, a,b or \"Created At\"";
}

}  // namespace wmark
