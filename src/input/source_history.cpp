#include "input/source_history.hpp"

#include <algorithm>

namespace wmark {

SourceHistory::SourceHistory(const std::vector<SourcePosition>& positions) {
  for (const SourcePosition& position : positions) record(position);
  changed_.clear();
}

void SourceHistory::record(const SourcePosition& position) {
  const auto [entry, is_new] = positions_.try_emplace({position.name, position.fingerprint});
  if (!is_new && entry->second == position) return;
  if (is_new) by_fingerprint_.emplace(position.fingerprint, &entry->second);
  entry->second = position;
  changed_.insert(entry->first);
}

std::vector<SourcePosition> SourceHistory::take_changes() {
  std::vector<SourcePosition> changes;
  changes.reserve(changed_.size());
  for (const Identity& identity : changed_) changes.push_back(positions_.at(identity));
  changed_.clear();
  return changes;
}

const SourcePosition* SourceHistory::find(const std::string& name, uint64_t fingerprint) const {
  const auto entry = positions_.find({name, fingerprint});
  return entry == positions_.end() ? nullptr : &entry->second;
}

bool SourceHistory::knows_name(const std::string& name) const {
  const auto entry = positions_.lower_bound({name, 0});
  return entry != positions_.end() && entry->second.name == name;
}

bool SourceHistory::is_read_whole(const std::string& name, const FileStamp& stamp) const {
  auto entry = positions_.lower_bound({name, 0});
  for (; entry != positions_.end() && entry->second.name == name; ++entry) {
    if (entry->second.stamp == stamp) return true;
  }
  return false;
}

std::vector<SourcePosition> SourceHistory::with_fingerprint(uint64_t fingerprint) const {
  std::vector<SourcePosition> alike;
  const auto [begin, end] = by_fingerprint_.equal_range(fingerprint);
  for (auto entry = begin; entry != end; ++entry) alike.push_back(*entry->second);
  std::ranges::stable_sort(alike, std::greater{}, &SourcePosition::offset);
  return alike;
}

}  // namespace wmark
