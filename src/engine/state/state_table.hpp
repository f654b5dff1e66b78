#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/decimal.hpp"
#include "core/key.hpp"
#include "core/large_allocator.hpp"
#include "core/prefetch.hpp"

namespace wmark {

using Cells = std::span<Decimal>;
using ConstCells = std::span<const Decimal>;

// Maps keys to rows of numbers, all of one width, and knows which rows have not been saved. All of
// a job's state, but for a few counters, is in such tables. Cells move when a row is added.
class StateTable {
 public:
  using Index = uint32_t;
  static constexpr Index kAbsent = ~Index{0};

  static constexpr size_t kHoldsTexts = 0;  // As a width: each row is a text, and not numbers.

  explicit StateTable(size_t width) : width_(width) {}

  [[nodiscard]] size_t width() const { return width_; }
  [[nodiscard]] Index size() const { return static_cast<Index>(keys_.size()); }
  [[nodiscard]] const Key& key(Index row) const { return keys_[row]; }
  [[nodiscard]] ConstCells read(Index row) const { return {cells_.data() + row * width_, width_}; }
  [[nodiscard, gnu::always_inline]] Cells change(Index row) {
    if (row < saved_rows_) note_change(row);
    return {cells_.data() + row * width_, width_};
  }

  [[nodiscard]] std::string_view read_text(Index row) const { return texts_[row]; }
  template <typename Change>
  void change_text(Index row, Change change) {
    if (row < saved_rows_) note_change(row);
    text_bytes_ -= texts_[row].size();
    change(texts_[row]);
    text_bytes_ += texts_[row].size();
  }

  [[nodiscard]] Index find(const Key& key) const;

  [[gnu::flatten]] Index find_or_add(const Key& key, ConstCells fresh) {
    if (const auto known = index_.find(key); known != index_.end()) return known->second.row;
    return find_sorted_or_add(key, fresh);
  }

  // A number that the caller may keep beside a key that has been added, to spare itself a second
  // wait for memory in reading the cells. It starts at zero and is not saved. Null for other keys.
  [[nodiscard, gnu::flatten]] uint32_t* note_for(const Key& key) {
    const auto known = index_.find(key);
    return known != index_.end() ? &known->second.note : nullptr;
  }

  // Rows that are added this way, before any other and in key order, need no index.
  void append_in_order(const Key& key, ConstCells cells);

  void reserve(size_t rows, bool in_order = false);
  void prefetch(const Key& key) const { prefetch_in(index_, key); }

  // Sorts only the rows that were added since the last call.
  [[nodiscard]] std::span<const Index> in_key_order();

  [[nodiscard]] size_t bytes() const;

  // Saved rows are pairs of texts: the key, and the cells.
  [[nodiscard]] size_t unsaved_rows() const { return changed_.size() + size() - saved_rows_; }
  [[nodiscard]] std::string save(bool in_key_order);
  void forget_saves();
  size_t load(std::string_view saved);  // Returns how many rows it read.
  Index load_row(const Key& key, std::string_view saved_cells);

 private:
  struct Entry {
    Index row = 0;
    uint32_t note = 0;
  };

  [[gnu::noinline]] Index find_sorted_or_add(const Key& key, ConstCells fresh);
  [[nodiscard]] Index find_sorted(const Key& key) const;
  void note_change(Index row);
  void mark_saved();
  void sort_by_key(std::span<Index> rows) const;

  size_t width_;
  std::vector<Key, LargeAllocator<Key>> keys_;
  std::vector<Decimal, LargeAllocator<Decimal>> cells_;
  std::vector<std::string> texts_;
  size_t text_bytes_ = 0;
  Index sorted_rows_ = 0;  // These come first, and are not in `index_`.
  absl::flat_hash_map<Key, Entry, Key::Hash, std::equal_to<Key>,
                      LargeAllocator<std::pair<const Key, Entry>>>
      index_;
  Arena long_keys_;
  std::vector<Index> order_;

  Index saved_rows_ = 0;  // These come first too. Of them, those in `changed_` are unsaved again.
  std::vector<Index> changed_;
  std::vector<bool> is_changed_;
};

}  // namespace wmark
