#include "input/source_history.hpp"

namespace wmark {

SourceHistory::SourceHistory(const std::vector<SourcePosition>& positions) {
  for (const SourcePosition& position : positions) positions_[position.key] = position;
}

void SourceHistory::record(SourcePosition position) {
  SourcePosition& known = positions_[position.key];
  if (known.bytes == position.bytes) return;
  changed_.insert(position.key);
  known = std::move(position);
}

void SourceHistory::forget(const PositionKey& key) {
  if (positions_.erase(key) > 0) changed_.insert(key);
}

std::vector<SourcePosition> SourceHistory::take_changes() {
  std::vector<SourcePosition> changes;
  changes.reserve(changed_.size());
  for (const PositionKey& key : changed_) {
    const SourcePosition* position = find(key);
    changes.push_back(position != nullptr ? *position : SourcePosition{key});
  }
  changed_.clear();
  return changes;
}

const SourcePosition* SourceHistory::find(const PositionKey& key) const {
  const auto entry = positions_.find(key);
  return entry == positions_.end() ? nullptr : &entry->second;
}

std::vector<const SourcePosition*> SourceHistory::positions() const {
  std::vector<const SourcePosition*> all;
  all.reserve(positions_.size());
  for (const auto& [key, position] : positions_) all.push_back(&position);
  return all;
}

}  // namespace wmark
