#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/decimal.hpp"
#include "engine/state/key_table.hpp"
#include "engine/state/text_column.hpp"

namespace wmark {

using Cells = std::span<Decimal>;
using ConstCells = std::span<const Decimal>;

// Maps keys to fixed-width rows of numbers, and tracks which rows are unsaved. Except for a few
// counters, all job state is in such tables. Adding a row invalidates all Cells.
//
// Consecutive windows tend to have the same groups, so tables can share a KeyTable, including its
// hash index and sort order. The sharing is copy-on-write.
class StateTable {
 public:
  using Index = KeyTable::Index;
  using SharedKeys = std::shared_ptr<KeyTable>;
  static constexpr Index kAbsent = KeyTable::kAbsent;

  static constexpr size_t kHoldsTexts = 0;  // As a width: each row is a text, and not numbers.

  explicit StateTable(size_t width) : width_(width), keys_(std::make_shared<KeyTable>()) {}
  // Shares `keys`, and initializes every row to `fresh`.
  StateTable(SharedKeys keys, ConstCells fresh);
  // Shares the keys of `other` and takes over their memory accounting. For a table that will
  // outlive `other`.
  [[nodiscard]] static StateTable succeeding(StateTable& other, ConstCells fresh);

  [[nodiscard]] bool fits_cache() const { return keys_->fits_cache(); }
  [[nodiscard]] const SharedKeys& keys() const { return keys_; }
  [[nodiscard]] size_t width() const { return width_; }
  [[nodiscard]] Index size() const { return keys_->size(); }
  [[nodiscard]] const Key& key(Index row) const { return keys_->key(row); }
  [[nodiscard]] ConstCells read(Index row) const { return {cells_.begin() + row * width_, width_}; }
  [[nodiscard, gnu::always_inline]] Cells change(Index row) {
    if (row < saved_rows_) note_change(row);
    return {cells_.begin() + row * width_, width_};
  }

  [[nodiscard]] std::string_view read_text(Index row) const { return texts_.read(row); }
  [[nodiscard]] TextCell change_text(Index row) {
    if (row < saved_rows_) note_change(row);
    return {texts_, row};
  }

  [[nodiscard, gnu::always_inline]] Index find(const Key& key) const { return keys_->find(key); }
  [[gnu::always_inline]] Index find_or_add(const Key& key, ConstCells fresh) {
    const Index row = find(key);
    return row != kAbsent ? row : add(key, fresh);
  }

  // A direct-mapped cache from key hash to row, reusable across tables that share keys. A hint
  // costs one load where the index costs several, and is always verified.
  using Hints = std::array<uint16_t, 1 << 14>;

  // Calls `change_cells(cells, at)` for each `at` of `selected`, with the cells of `keys[at]`,
  // which is added if it is new. Most events go through this loop. The table must not be empty, and
  // long keys gain nothing.
  template <typename Change>
  [[gnu::always_inline]] void change_each(const Key* keys, std::span<const uint32_t> selected,
                                          ConstCells fresh, Hints& hints, Change change_cells) {
    const auto hint_for = [&](const Key& key) -> uint16_t& {
      return hints[key.quick_hash() >> (64 - std::countr_zero(hints.size()))];
    };
    // Two passes, since a processor may hold back loads until it knows where earlier stores go.
    constexpr size_t kAtOnce = 256;
    std::array<Index, kAtOnce> rows;  // NOLINT(*-member-init): written before it is read
    for (; !selected.empty(); selected = selected.subspan(std::min(kAtOnce, selected.size()))) {
      const size_t count = std::min(kAtOnce, selected.size());
      const Key* const known = keys_->all().data();
      const Index first = saved_rows_;  // Changes to earlier rows need `note_change`.
      const Index last = size() - 1;
      for (size_t at = 0; at < count; ++at) {
        const Key& key = keys[selected[at]];
        const Index row = std::min<Index>(hint_for(key), last);
        const Index is_right = Index{known[row].is_identical(key)} & Index{row >= first};
        rows[at] = row | (is_right - 1);
      }
      Decimal* cells = cells_.begin();
      const size_t width = width_;
      for (size_t at = 0; at < count; ++at) {
        Index row = rows[at];
        if (row == kAbsent) [[unlikely]] {
          row = find_for_change(keys[selected[at]], fresh);
          hint_for(keys[selected[at]]) = static_cast<uint16_t>(row);
          cells = cells_.begin();
        }
        change_cells(cells + row * width, selected[at]);
      }
    }
  }

  // Like KeyTable's methods of the same names, but also prefetch the cells.
  void guess_rows(std::span<const Key> keys, std::vector<Index>& rows) const;
  void look_ahead(std::span<const Key> keys, size_t at) const {
    if (at % KeyTable::kAhead == 0) prefetch_from(keys, at);
  }
  [[gnu::always_inline]] void prefetch_row(Index row) const {
    if (width_ == kHoldsTexts) {
      texts_.prefetch_place(row);
    } else {
      prefetch(read(row).data());
      prefetch(&read(row).back());
    }
  }

  // Best done a while after `prefetch_row`.
  [[gnu::always_inline]] void prefetch_text(Index row) const {
    const std::string_view text = texts_.read(row);
    prefetch(text.data());
    prefetch(text.data() + text.size());
  }

  // Calls `visit(row)`, which must not add rows.
  template <typename Visit>
  void for_each_in_key_order(Visit visit) {
    for_each_of(keys_->in_key_order(), visit);
  }

  // Keeps the allocated memory. Only for a table of numbers whose keys are not shared.
  void clear();
  void reserve(size_t rows);
  // Lowers the index's load factor, trading memory for speed, if the keys were inherited unchanged
  // from another table.
  void settle_keys() const {
    if (!counts_keys_ && fits_cache()) keys_->spread_index();
  }
  void reserve_like(const StateTable& other);
  [[nodiscard]] size_t bytes() const;

  // Saved rows are pairs of texts: the key, and the cells.
  [[nodiscard]] size_t unsaved_rows() const { return changed_.size() + size() - saved_rows_; }
  [[nodiscard]] std::string save(bool in_key_order);
  void forget_saves();
  size_t load(std::string_view saved);  // Returns how many rows it read.
  Index load_row(const Key& key, std::string_view saved_cells);

 private:
  template <typename Visit>
  void for_each_of(std::span<const Index> rows, Visit visit) const {
    constexpr size_t kLookAhead = 12;
    for (size_t at = 0; at < rows.size(); ++at) {
      if (at + kLookAhead < rows.size()) {
        prefetch(&key(rows[at + kLookAhead]));
        prefetch_row(rows[at + kLookAhead]);
      }
      if (width_ == kHoldsTexts && at + kLookAhead / 2 < rows.size())
        prefetch_text(rows[at + kLookAhead / 2]);
      visit(rows[at]);
    }
  }

  [[gnu::noinline]] Index find_for_change(const Key& key, ConstCells fresh) {
    const Index row = find_or_add(key, fresh);
    if (row < saved_rows_) note_change(row);
    return row;
  }
  [[gnu::noinline]] Index add(const Key& key, ConstCells fresh);
  void prefetch_from(std::span<const Key> keys, size_t at) const;
  void note_change(Index row);
  void mark_saved();

  size_t width_;
  SharedKeys keys_;
  LargeVector<Decimal> cells_;
  Index saved_rows_ = 0;     // Rows below this are saved, except those in `changed_`.
  bool counts_keys_ = true;  // Whether `bytes()` includes the keys.
  TextColumn texts_;
  std::vector<Index> changed_;
  std::vector<bool> is_changed_;
};

}  // namespace wmark
