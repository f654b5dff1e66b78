#include "engine/state/key_table.hpp"

#include <algorithm>
#include <numeric>

#include "core/radix_sort.hpp"

namespace wmark {

KeyTable KeyTable::copy() const {
  KeyTable other;
  other.keys_ = keys_;
  other.index_ = index_;
  other.order_ = order_;
  if (long_keys_.bytes() == 0) return other;
  for (Key& key : other.keys_) key = key.kept_in(other.long_keys_);
  return other;
}

void KeyTable::guess_rows(std::span<const Key> keys, Index* rows) const {
  if (fits_cache()) {
    for (const Key& key : keys) *rows++ = index_.guess(HashIndex::hash_of(key));
    return;
  }
  // Two short loops keep more memory loads in flight than one long loop.
  for (size_t at = 0; at < keys.size(); ++at)
    index_.prefetch_place(rows[at] = HashIndex::hash_of(keys[at]));
  for (Index& row : std::span(rows, keys.size())) {
    const Index found = index_.find(row, [](Index) { return true; });
    row = found == kAbsent ? 0 : found;
    prefetch(&keys_[row]);
  }
}

size_t KeyTable::shared_prefix(std::span<const Index> rows) const {
  std::string_view shared = keys_[rows[0]].text();
  for (size_t at = 1; at < rows.size() && shared.size() >= 2; ++at) {
    const std::string_view text = keys_[rows[at]].text();
    if (!text.starts_with(shared))
      shared = {shared.begin(), std::ranges::mismatch(shared, text).in1};
  }
  return shared.size() >= 2 ? shared.size() : 0;  // One byte is not worth the search.
}

void KeyTable::sort_by_key(std::span<Index> rows) const {
  if (rows.size() < 2) return;
  // Each entry caches its key's leading bytes, so the sort seldom reads the keys.
  struct Entry {
    uint64_t leading;
    Index row;
  };
  const size_t shared = shared_prefix(rows);
  LargeVector<Entry> entries;
  std::ranges::transform(rows, entries.extend(rows.size()),
                         [&](Index row) { return Entry{keys_[row].bytes_from(shared), row}; });
  radix_sort(
      std::span(entries), [](const Entry& entry) { return entry.leading; },
      [&](const Entry& left, const Entry& right) {
        if (left.leading != right.leading) return left.leading < right.leading;
        return keys_[left.row] < keys_[right.row];
      });
  std::ranges::transform(entries, rows.begin(), &Entry::row);
}

std::span<const KeyTable::Index> KeyTable::in_key_order() {
  const auto known = static_cast<Index>(order_.size());
  if (known == size()) return order_;
  order_.resize(size());
  std::iota(order_.begin() + known, order_.end(), known);
  sort_by_key(std::span(order_).subspan(known));
  if (known == 0) return order_;
  std::ranges::inplace_merge(order_, order_.begin() + known, std::less{},
                             [&](Index row) -> const Key& { return keys_[row]; });
  return order_;
}

void KeyTable::clear() {
  keys_.truncate(0);
  index_.clear();
  long_keys_.clear();
  order_.clear();
}

void KeyTable::reserve(size_t rows) {
  keys_.reserve(rows);
  index_.reserve(rows);
}

size_t KeyTable::bytes() const {
  return sizeof(KeyTable) + keys_.bytes() + index_.bytes() + long_keys_.bytes() +
         order_.capacity() * sizeof(Index);
}

}  // namespace wmark
