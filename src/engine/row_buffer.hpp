#pragma once

#include <string>
#include <vector>

#include "engine/row.hpp"

namespace wmark {

// Rows that are copied so that another thread can write them.
class RowBuffer {
 public:
  void add(const Row& row) {
    groups_ += row.group;
    numbers_.insert(numbers_.end(), row.values.begin(), row.values.end());
    numbers_.insert(numbers_.end(), row.delta.begin(), row.delta.end());
    rows_.push_back(row);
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
    const char* group = groups_.data();
    const Decimal* numbers = numbers_.data();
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
  std::vector<Row> rows_;  // Of their groups and numbers, only the sizes hold.
  std::string groups_;
  std::vector<Decimal> numbers_;
};

}  // namespace wmark
