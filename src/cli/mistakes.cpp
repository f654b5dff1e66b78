#include "cli/mistakes.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "input/projection.hpp"
#include "ledger/ledger_file.hpp"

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
