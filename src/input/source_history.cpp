#include "input/source_history.hpp"

#include <algorithm>

#include "core/serial.hpp"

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

std::string save_position(const SourcePosition& position) {
  std::string bytes;
  SerialWriter out(bytes);
  out.text(position.name);
  const FileStamp& stamp = position.stamp;
  for (const int64_t part : {static_cast<int64_t>(position.fingerprint), position.offset,
                             position.line, static_cast<int64_t>(position.checksum), stamp.inode,
                             stamp.size, stamp.changed_ns, int64_t{stamp.is_regular}}) {
    out.integer(part);
  }
  out.text(position.detail);
  return bytes;
}

SourcePosition restore_position(std::string_view bytes) {
  SerialReader in(bytes);
  return {std::string(in.text()),
          static_cast<uint64_t>(in.integer()),
          in.integer(),
          in.integer(),
          static_cast<uint64_t>(in.integer()),
          {in.integer(), in.integer(), in.integer(), in.integer() != 0},
          std::string(in.done() ? "" : in.text())};
}

}  // namespace wmark
