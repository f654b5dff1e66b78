#pragma once

#include <array>
#include <map>
#include <optional>
#include <utility>

#include "engine/state/saved_state.hpp"

namespace wmark {

// An ordered map from TableId, with stable addresses. A job looks up the same few ids repeatedly,
// so recent hits and the last miss are cached.
template <typename Value>
class TableMap {
 public:
  using Entry = std::pair<const TableId, Value>;

  [[nodiscard, gnu::always_inline]] Entry* find(const TableId& id) {
    Entry* const recent = recent_[slot_of(id)];
    return recent != nullptr && recent->first == id ? recent : search(id);
  }

  // The id must be absent.
  Entry& add(const TableId& id, Value value) {
    absent_.reset();
    return *(recent_[slot_of(id)] = &*values_.emplace(id, std::move(value)).first);
  }

  Value take(TableId id) {
    recent_[slot_of(id)] = nullptr;
    return std::move(values_.extract(id).mapped());
  }

  // The first entry of the same kind with an id at or after `id`, or null.
  [[nodiscard]] Entry* first_from(const TableId& id) {
    const auto entry = values_.lower_bound(id);
    return entry != values_.end() && entry->first.kind == id.kind ? &*entry : nullptr;
  }

  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] auto begin() { return values_.begin(); }
  [[nodiscard]] auto end() { return values_.end(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  static size_t slot_of(const TableId& id) {
    constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
    const uint64_t mixed = static_cast<uint64_t>(id.time) * kMultiplier +
                           static_cast<uint64_t>(id.detail + static_cast<int64_t>(id.kind));
    return (mixed ^ mixed >> 32) * kMultiplier >> 54;
  }

  [[gnu::noinline]] Entry* search(const TableId& id) {
    if (id == absent_) return nullptr;
    const auto entry = values_.find(id);
    if (entry != values_.end()) return recent_[slot_of(id)] = &*entry;
    absent_ = id;
    return nullptr;
  }

  std::map<TableId, Value> values_;
  std::array<Entry*, 1024> recent_{};
  std::optional<TableId> absent_;
};

}  // namespace wmark
