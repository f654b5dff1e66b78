#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/key.hpp"
#include "core/large_memory.hpp"
#include "engine/state/hash_index.hpp"

namespace wmark {

// Interns keys: numbers them in insertion order and owns their text.
class KeyTable {
 public:
  using Index = HashIndex::Row;
  static constexpr Index kAbsent = HashIndex::kAbsent;

  [[nodiscard]] KeyTable copy() const;

  [[nodiscard]] Index size() const { return static_cast<Index>(keys_.size()); }
  [[nodiscard]] std::span<const Key> all() const { return keys_; }
  [[nodiscard]] const HashIndex& index() const { return index_; }
  [[nodiscard]] const Key& key(Index row) const { return keys_[row]; }

  [[nodiscard, gnu::always_inline]] Index find(const Key& key) const {
    return index_.find(HashIndex::hash_of(key),
                       [&](Index row) __attribute__((always_inline)) { return keys_[row] == key; });
  }

  // The key must be absent.
  Index add(const Key& key) {
    index_.add(HashIndex::hash_of(key));
    keys_.push_back(key.kept_in(long_keys_));
    return size() - 1;
  }

  [[nodiscard]] bool fits_cache() const { return size() <= 4096; }

  // Writes each key's likely row to `rows`, and prefetches the key stored there. The caller must
  // check each guess. The table must not be empty.
  void guess_rows(std::span<const Key> keys, Index* rows) const;

  // Prefetches for a caller that iterates over `keys` and is at index `at`. Every kAhead keys,
  // calls `prefetch_rows(rows)` with the guessed rows of the upcoming keys.
  static constexpr size_t kAhead = 32;
  template <typename PrefetchRows>
  [[gnu::always_inline]] void look_ahead(std::span<const Key> keys, size_t at,
                                         PrefetchRows prefetch_rows) const {
    if (at % kAhead != 0 || size() == 0) return;
    std::array<Index, 2 * kAhead> rows;  // NOLINT(*-member-init): written before it is read
    keys = keys.first(std::min(at + 2 * kAhead, keys.size()));
    if (at > 0) keys = keys.subspan(std::min(at + kAhead, keys.size()));
    guess_rows(keys, rows.data());
    prefetch_rows(std::span<const Index>(rows.data(), keys.size()));
  }

  void sort_by_key(std::span<Index> rows) const;
  // Sorts only the rows that were added since the last call.
  [[nodiscard]] std::span<const Index> in_key_order();

  void clear();  // Keeps its memory.
  void reserve(size_t rows);
  void spread_index() { index_.reserve(size_t{size()} * 5 / 2); }
  [[nodiscard]] size_t bytes() const;

 private:
  [[nodiscard]] size_t shared_prefix(std::span<const Index> rows) const;

  LargeVector<Key> keys_;
  HashIndex index_;
  Arena long_keys_;
  std::vector<Index> order_;
};

}  // namespace wmark
