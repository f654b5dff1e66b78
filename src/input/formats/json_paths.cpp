#include "input/formats/json_paths.hpp"

#include <bit>
#include <tuple>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr size_t kFewestSpellings = 256;
constexpr size_t kMostSpellings = 64 << 10;  // Keys that are data, such as ids, never stop coming.

}  // namespace

JsonPaths::JsonPaths(const std::vector<Field>& fields,
                     std::function<std::string(std::string_view)> unquote)
    : fields_(fields),
      unquote_(std::move(unquote)),
      spellings_(kFewestSpellings),
      shift_(std::countl_zero(kFewestSpellings) + 1),
      matches_(fields.size()) {}

std::vector<size_t> JsonPaths::fields_at(Path path) const {
  std::vector<size_t> fields;
  for (size_t field = 0; field < matches_.size(); ++field) {
    if (std::ranges::count(matches_[field], path, &Match::path) > 0) fields.push_back(field);
  }
  return fields;
}

JsonPaths::Path JsonPaths::learn(size_t slot, Spelling spelling, std::string_view key) {
  spelling.path = resolve(spelling.parent, unquote_(trim_end(key)));
  // A sparse table makes collisions rare. When it fills, a larger one learns everything anew.
  if (++spelling_count_ > spellings_.size() / 8) {
    spellings_.assign(std::min(spellings_.size() * 4, kMostSpellings), {});
    shift_ = std::countl_zero(spellings_.size()) + 1;
    spelling_count_ = 0;
    long_keys_.clear();
    return spelling.path;
  }
  spelling.long_key = static_cast<uint32_t>(long_keys_.size());
  if (key.size() > kWordBytes + 1) long_keys_.emplace_back(key);
  spellings_[slot] = spelling;
  return spelling.path;
}

JsonPaths::Path JsonPaths::resolve(Path parent, std::string name) {
  std::vector<std::string> keys = keys_of_path_[parent];
  keys.push_back(std::move(name));
  if (const auto known = paths_.find(keys); known != paths_.end()) return known->second;

  std::string exact;
  std::string loose;
  for (const std::string& key : keys) {
    exact += key + '.';
    loose += loose_name(key) + '.';
  }
  const auto path = static_cast<Path>(keys_of_path_.size());
  bool wanted = false;
  for (size_t field = 0; field < fields_.size(); ++field) {
    const std::string loose_field = loose_name(fields_[field].name) + '.';
    const bool is_exact = fields_[field].name + '.' == exact;
    wanted |= loose_field.starts_with(loose) || (fields_[field].name + '.').starts_with(exact);
    if (!is_exact && loose_field != loose) continue;
    const auto exact_rank = parent == kRoot ? Match::Rank::literal : Match::Rank::dotted;
    matches_[field].push_back({is_exact ? exact_rank : Match::Rank::loose, keys, path});
    std::ranges::sort(matches_[field], {},
                      [](const Match& match) { return std::tie(match.rank, match.keys); });
  }
  if (!wanted) return kUnwanted;
  paths_.emplace(keys, path);
  keys_of_path_.push_back(std::move(keys));
  values_.push_back(nullptr);
  return path;
}

}  // namespace wmark
