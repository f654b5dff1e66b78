#include "input/source_history.hpp"

#include "core/serial.hpp"

namespace wmark {
namespace {

constexpr int kUnusedNumbers = 4;  // Format 1 ended with a file's stamp.

}  // namespace

SourceHistory::SourceHistory(const std::vector<SourcePosition>& positions) {
  for (const SourcePosition& position : positions) record(position);
  changed_.clear();
}

void SourceHistory::record(const SourcePosition& position) {
  const auto [entry, is_new] = positions_.try_emplace({position.name, position.fingerprint});
  if (!is_new && entry->second == position) return;
  entry->second = position;
  changed_.insert(entry->first);
}

void SourceHistory::forget(const std::string& name, uint64_t fingerprint) {
  if (positions_.erase({name, fingerprint}) > 0) changed_.emplace(name, fingerprint);
}

std::vector<SourcePosition> SourceHistory::take_changes() {
  std::vector<SourcePosition> changes;
  changes.reserve(changed_.size());
  for (const auto& [name, fingerprint] : changed_) {
    const SourcePosition* position = find(name, fingerprint);
    changes.push_back(
        position != nullptr
            ? *position
            : SourcePosition{.name = name, .fingerprint = fingerprint, .is_forgotten = true});
  }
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

std::vector<const SourcePosition*> SourceHistory::positions() const {
  std::vector<const SourcePosition*> all;
  all.reserve(positions_.size());
  for (const auto& [identity, position] : positions_) all.push_back(&position);
  return all;
}

std::string save_position(const SourcePosition& position) {
  std::string bytes;
  SerialWriter out(bytes);
  out.text(position.name);
  for (const int64_t part : {static_cast<int64_t>(position.fingerprint), position.offset,
                             position.line, static_cast<int64_t>(position.checksum)}) {
    out.integer(part);
  }
  for (int left = kUnusedNumbers; left > 0; --left) out.integer(0);
  out.text(position.detail);
  return bytes;
}

SourcePosition restore_position(std::string_view bytes) {
  SerialReader in(bytes);
  SourcePosition position{std::string(in.text()), static_cast<uint64_t>(in.integer()), in.integer(),
                          in.integer(), static_cast<uint64_t>(in.integer())};
  for (int left = kUnusedNumbers; left > 0; --left) in.integer();
  if (!in.done()) position.detail = in.text();
  return position;
}

}  // namespace wmark
