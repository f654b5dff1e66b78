#pragma once

#include "core/large_memory.hpp"
#include "engine/row.hpp"

namespace wmark {

// Rows that are copied so that another thread can write them.
class RowBuffer {
 public:
  void add(const Row& row) {
    row.group.copy(groups_.extend(row.group.size()), row.group.size());
    Decimal* number = numbers_.extend(row.values.size() + row.delta.size());
    for (const Decimal value : row.values) *number++ = value;
    for (const Decimal value : row.delta) *number++ = value;
    *rows_.extend(1) = row;
  }

  [[nodiscard]] size_t bytes() const {
    return rows_.size() * sizeof(Row) + groups_.size() + numbers_.size() * sizeof(Decimal);
  }

  void reserve_like(const RowBuffer& other) {
    rows_.reserve(other.rows_.size());
    groups_.reserve(other.groups_.size());
    numbers_.reserve(other.numbers_.size());
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    const char* group = groups_.begin();
    const Decimal* numbers = numbers_.begin();
    for (Row row : rows_) {
      row.group = {group, row.group.size()};
      row.values = {numbers, row.values.size()};
      row.delta = {numbers + row.values.size(), row.delta.size()};
      group += row.group.size();
      numbers += row.values.size() + row.delta.size();
      visit(row);
    }
  }

 private:
  LargeVector<Row> rows_;  // Of their groups and numbers, only the sizes hold.
  LargeVector<char> groups_;
  LargeVector<Decimal> numbers_;
};

}  // namespace wmark
