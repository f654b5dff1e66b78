#include "engine/state/state_table.hpp"

#include <algorithm>
#include <numeric>

#include "core/serial.hpp"

namespace wmark {

StateTable::Index StateTable::find(const Key& key) const {
  const auto known = index_.find(key);
  return known != index_.end() ? known->second.row : find_sorted(key);
}

StateTable::Index StateTable::find_sorted(const Key& key) const {
  if (sorted_rows_ == 0) return kAbsent;
  // Unlike std::lower_bound, this compiles without a branch that cannot be predicted.
  Index first = 0;
  for (Index count = sorted_rows_; count > 1; count -= count / 2) {
    first += key < keys_[first + count / 2] ? 0 : count / 2;
  }
  return keys_[first] == key ? first : kAbsent;
}

StateTable::Index StateTable::find_sorted_or_add(const Key& key, ConstCells fresh) {
  if (const Index row = find_sorted(key); row != kAbsent) return row;
  const Index row = size();
  index_.emplace(keys_.emplace_back(key.kept_in(long_keys_)), Entry{row});
  for (const Decimal cell : fresh) cells_.push_back(cell);
  if (width_ == kHoldsTexts) texts_.emplace_back();
  return row;
}

void StateTable::append_in_order(const Key& key, ConstCells cells) {
  keys_.push_back(key.kept_in(long_keys_));
  for (const Decimal cell : cells) cells_.push_back(cell);
  ++sorted_rows_;
}

void StateTable::reserve(size_t rows, bool in_order) {
  keys_.reserve(rows);
  cells_.reserve(rows * width_);
  if (!in_order) index_.reserve(rows);
}

void StateTable::sort_by_key(std::span<Index> rows) const {
  // The keys' leading bytes stand beside the rows, so that most comparisons touch nothing else.
  std::vector<std::pair<uint64_t, Index>> entries(rows.size());
  const std::string_view sample = rows.empty() ? "" : keys_[rows[0]].text();
  size_t shared = sample.size();
  for (const Index row : rows) {
    const auto differing = std::ranges::mismatch(sample.substr(0, shared), keys_[row].text()).in1;
    shared = static_cast<size_t>(differing - sample.begin());
  }
  std::ranges::transform(rows, entries.begin(), [&](Index row) {
    uint64_t leading = 0;
    keys_[row].text().copy(reinterpret_cast<char*>(&leading), sizeof leading, shared);
    return std::pair(__builtin_bswap64(leading), row);
  });
  std::ranges::sort(entries, [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    return keys_[left.second] < keys_[right.second];
  });
  std::ranges::transform(entries, rows.begin(), [](const auto& entry) { return entry.second; });
}

std::span<const StateTable::Index> StateTable::in_key_order() {
  const auto known = static_cast<Index>(order_.size());
  if (known == size()) return order_;
  order_.resize(size());
  std::iota(order_.begin() + known, order_.end(), known);
  sort_by_key(std::span(order_).subspan(known));
  std::ranges::inplace_merge(order_, order_.begin() + known, std::less{},
                             [&](Index row) -> const Key& { return keys_[row]; });
  return order_;
}

size_t StateTable::bytes() const {
  constexpr size_t kOverhead =
      sizeof(StateTable) + 128;  // With its node and the allocator's share.
  return kOverhead + keys_.capacity() * sizeof(Key) + cells_.capacity() * sizeof(Decimal) +
         index_.capacity() * (sizeof(decltype(index_)::value_type) + 1) + long_keys_.bytes() +
         order_.capacity() * sizeof(Index) + texts_.capacity() * sizeof(std::string) +
         text_bytes_ * 3 / 2;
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
  std::vector<Index> rows = changed_;
  for (Index row = saved_rows_; row < size(); ++row) rows.push_back(row);
  const bool is_in_order = changed_.empty() && sorted_rows_ == size();
  if (in_key_order && !is_in_order) sort_by_key(rows);
  mark_saved();

  std::string saved;
  std::string cells;
  for (const Index row : rows) {
    cells.clear();
    for (const Decimal cell : read(row)) SerialWriter(cells).decimal(cell);
    SerialWriter(saved).text(keys_[row].text());
    SerialWriter(saved).text(width_ == kHoldsTexts ? texts_[row] : cells);
  }
  return saved;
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
  cells_.resize(size() * width_);
  if (width_ == kHoldsTexts) {
    text_bytes_ += saved_cells.size() - texts_[row].size();
    texts_[row] = saved_cells;
  }
  SerialReader in(saved_cells);
  for (size_t cell = 0; cell < width_; ++cell) cells_[row * width_ + cell] = in.decimal();
  if (was_all_saved) saved_rows_ = size();
  return row;
}

}  // namespace wmark
