#include "engine/state/state_table.hpp"

#include <algorithm>
#include <utility>

#include "core/serial.hpp"

namespace wmark {

StateTable::StateTable(SharedKeys keys, ConstCells fresh)
    : width_(fresh.size()), keys_(std::move(keys)), counts_keys_(false) {
  Decimal* cell = cells_.extend(size() * width_);
  for (Index left = size(); left > 0; --left) {
    for (const Decimal value : fresh) *cell++ = value;
  }
}

StateTable StateTable::succeeding(StateTable& other, ConstCells fresh) {
  StateTable table(other.keys_, fresh);
  table.counts_keys_ = std::exchange(other.counts_keys_, false);
  return table;
}

StateTable::Index StateTable::add(const Key& key, ConstCells fresh) {
  if (keys_.use_count() > 1) keys_ = std::make_shared<KeyTable>(keys_->copy());
  counts_keys_ = true;
  if (width_ == kHoldsTexts) texts_.add_row();
  for (const Decimal cell : fresh) cells_.push_back(cell);
  return keys_->add(key);
}

void StateTable::guess_rows(std::span<const Key> keys, std::vector<Index>& rows) const {
  rows.resize(std::max(rows.size(), keys.size()));
  keys_->guess_rows(keys, rows.data());
  if (fits_cache()) return;
  for (const Index row : std::span(rows).first(keys.size())) prefetch_row(row);
}

void StateTable::prefetch_from(std::span<const Key> keys, size_t at) const {
  keys_->look_ahead(keys, at, [&](std::span<const Index> rows) {
    for (const Index row : rows) prefetch_row(row);
  });
}

void StateTable::clear() {
  forget_saves();
  keys_->clear();
  cells_.truncate(0);
}

void StateTable::reserve(size_t rows) {
  keys_->reserve(rows);
  cells_.reserve(rows * width_);
}

void StateTable::reserve_like(const StateTable& other) {
  reserve(size_t{other.size()} * 9 / 8);
  texts_.reserve_like(other.texts_);
}

size_t StateTable::bytes() const {
  constexpr size_t kOverhead = sizeof(StateTable) + 128;  // With the allocator's share.
  const bool counts_keys = counts_keys_ || keys_.use_count() == 1;
  return kOverhead + (counts_keys ? keys_->bytes() : 0) + cells_.bytes() + texts_.bytes();
}

void StateTable::note_change(Index row) {
  if (is_changed_.size() < saved_rows_) is_changed_.resize(saved_rows_);
  if (is_changed_[row]) return;
  is_changed_[row] = true;
  changed_.push_back(row);
}

void StateTable::mark_saved() {
  for (const Index row : changed_) is_changed_[row] = false;
  changed_.clear();
  saved_rows_ = size();
}

void StateTable::forget_saves() {
  mark_saved();
  saved_rows_ = 0;
}

std::string StateTable::save(bool in_key_order) {
  LargeVector<char> saved;
  std::vector<char> packed(width_ * SerialCursor::kMostDecimalBytes);
  const auto save_row = [&](Index row) {
    SerialCursor cells{packed.data()};
    for (const Decimal cell : read(row)) cells.decimal(cell);
    const std::string_view name = key(row).text();
    const std::string_view value =
        width_ == kHoldsTexts ? texts_.read(row) : std::string_view(packed.data(), cells.end);
    SerialCursor out{
        saved.extend(name.size() + value.size() + 2 * SerialCursor::kMostIntegerBytes)};
    out.text(name);
    out.text(value);
    saved.truncate(static_cast<size_t>(out.end - saved.begin()));
  };
  if (in_key_order && saved_rows_ == 0) {
    for_each_in_key_order(save_row);
  } else {
    std::vector<Index> rows = changed_;
    for (Index row = saved_rows_; row < size(); ++row) rows.push_back(row);
    if (in_key_order) keys_->sort_by_key(rows);
    for_each_of(rows, save_row);
  }
  mark_saved();
  return {saved.begin(), saved.end()};
}

size_t StateTable::load(std::string_view saved) {
  size_t rows = 0;
  for (SerialReader in(saved); !in.done(); ++rows) {
    const Key key(in.text());
    load_row(key, in.text());
  }
  return rows;
}

StateTable::Index StateTable::load_row(const Key& key, std::string_view saved_cells) {
  const bool was_all_saved = saved_rows_ == size();
  const Index row = find_or_add(key, {});
  cells_.extend(size() * width_ - cells_.size());
  if (width_ == kHoldsTexts) TextCell(texts_, row).assign(saved_cells);
  SerialReader in(saved_cells);
  for (size_t cell = 0; cell < width_; ++cell) cells_[row * width_ + cell] = in.decimal();
  if (was_all_saved) saved_rows_ = size();
  return row;
}

}  // namespace wmark
