#pragma once

#include <span>
#include <vector>

#include "core/key.hpp"
#include "core/large_memory.hpp"
#include "engine/state/hash_index.hpp"

namespace wmark {

// Numbers keys in the order in which they come, and keeps their text.
class KeyTable {
 public:
  using Index = HashIndex::Row;
  static constexpr Index kAbsent = HashIndex::kAbsent;

  [[nodiscard]] KeyTable copy() const;

  [[nodiscard]] Index size() const { return static_cast<Index>(keys_.size()); }
  [[nodiscard]] const Key& key(Index row) const { return keys_[row]; }

  [[nodiscard, gnu::always_inline]] Index find(const Key& key) const {
    return index_.find(HashIndex::hash_of(key), [&](Index row) { return keys_[row] == key; });
  }

  // The key must be absent.
  Index add(const Key& key) {
    index_.add(HashIndex::hash_of(key));
    keys_.push_back(key.kept_in(long_keys_));
    return size() - 1;
  }

  // For a caller that looks up one key after another, and has come to `at`. Starts loading what
  // the next ones need, and returns the likely row of one of them, whose cells the caller may load.
  [[gnu::always_inline]] Index look_ahead(std::span<const Key> keys, size_t at) const {
    constexpr size_t kMostInCache = 4096;
    constexpr size_t kStep = 8;
    if (size() <= kMostInCache || at + 2 * kStep >= keys.size()) return kAbsent;
    prefetch(keys[at + 2 * kStep]);
    return prefetch_likely_row(keys[at + kStep]);
  }
  [[gnu::always_inline]] Index prefetch_likely_row(const Key& key) const {
    const Index row = index_.find(HashIndex::hash_of(key), [](Index) { return true; });
    if (row != kAbsent) __builtin_prefetch(&keys_[row]);
    return row;
  }
  [[gnu::always_inline]] void prefetch(const Key& key) const {
    index_.prefetch(HashIndex::hash_of(key));
  }

  void sort_by_key(std::span<Index> rows) const;
  // Sorts only the rows that were added since the last call.
  [[nodiscard]] std::span<const Index> in_key_order();

  void reserve(size_t rows);
  [[nodiscard]] size_t bytes() const;

 private:
  [[nodiscard]] size_t shared_prefix(std::span<const Index> rows) const;

  LargeVector<Key> keys_;
  HashIndex index_;
  Arena long_keys_;
  std::vector<Index> order_;
};

}  // namespace wmark
