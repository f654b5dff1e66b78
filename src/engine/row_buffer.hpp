#pragma once

#include <utility>

#include "core/large_memory.hpp"
#include "engine/row.hpp"

namespace wmark {

// Rows that are copied so that another thread can write them.
class RowBuffer {
 public:
  void add(const Row& row) {
    if (runs_.empty() || !is_like(runs_[runs_.size() - 1].row, row)) *runs_.extend(1) = {row};
    ++runs_[runs_.size() - 1].size;
    *entries_.extend(1) = {row.group.size(), row.revision, row.sequence};
    row.group.copy(groups_.extend(row.group.size()), row.group.size());
    Decimal* number = numbers_.extend(row.values.size() + row.delta.size());
    for (const Decimal value : row.values) *number++ = value;
    for (const Decimal value : row.delta) *number++ = value;
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] size_t bytes() const {
    return runs_.size() * sizeof(Run) + entries_.size() * sizeof(Entry) + groups_.size() +
           numbers_.size() * sizeof(Decimal);
  }

  void reserve_like(const RowBuffer& other) {
    const auto reserve = [](auto& list, const auto& like) { list.reserve(like.size() * 5 / 4); };
    reserve(runs_, other.runs_);
    reserve(entries_, other.entries_);
    reserve(groups_, other.groups_);
    reserve(numbers_, other.numbers_);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    const Entry* entry = entries_.begin();
    const char* group = groups_.begin();
    const Decimal* numbers = numbers_.begin();
    for (auto [row, size] : runs_) {
      for (const Entry* const end = entry + size; entry != end; ++entry) {
        row.group = {group, entry->group_size};
        row.revision = entry->revision;
        row.sequence = entry->sequence;
        row.values = {numbers, row.values.size()};
        row.delta = {numbers + row.values.size(), row.delta.size()};
        group += row.group.size();
        numbers += row.values.size() + row.delta.size();
        visit(std::as_const(row));
      }
    }
  }

 private:
  // What passes between cores is what costs, so rows that follow one another share what they can.
  struct Run {
    Row row;  // Of its numbers, only the sizes hold.
    size_t size = 0;
  };
  struct Entry {
    size_t group_size;
    int64_t revision;
    int64_t sequence;
  };

  static bool is_like(const Row& one, const Row& other) {
    return one.window == other.window && one.kind == other.kind && one.cause == other.cause &&
           one.watermark == other.watermark && one.published_at == other.published_at &&
           one.backfill == other.backfill && one.values.size() == other.values.size() &&
           one.delta.size() == other.delta.size();
  }

  LargeVector<Run> runs_;
  LargeVector<Entry> entries_;
  LargeVector<char> groups_;
  LargeVector<Decimal> numbers_;
};

}  // namespace wmark
