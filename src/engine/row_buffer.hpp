#pragma once

#include <utility>

#include "core/large_memory.hpp"
#include "engine/row.hpp"

namespace wmark {

// Rows that are copied so that another thread can read them.
class RowBuffer {
  // Moving bytes between cores is what costs, so consecutive rows share what they have in common.
  struct Shared {
    Row row;  // Of its spans, only the sizes hold.
    size_t rows = 0;
  };
  struct Entry {
    size_t group_size;
    int64_t revision;
  };

 public:
  // Reads the rows in order. The buffer must not change meanwhile.
  class Reader {
   public:
    explicit Reader(const RowBuffer& buffer)
        : shared_(buffer.shared_.begin()),
          entry_(buffer.entries_.begin()),
          group_(buffer.groups_.begin()),
          numbers_(buffer.numbers_.begin()) {}

    [[nodiscard]] std::string_view next_group() const { return {group_, entry_->group_size}; }

    // Valid until the next call.
    [[gnu::always_inline]] const Row& next() {
      if (rows_left_ == 0) {
        row_ = shared_->row;
        rows_left_ = shared_++->rows;
      }
      --rows_left_;
      row_.group = next_group();
      row_.revision = entry_++->revision;
      row_.values = {numbers_, row_.values.size()};
      row_.delta = {numbers_ + row_.values.size(), row_.delta.size()};
      group_ += row_.group.size();
      numbers_ += row_.values.size() + row_.delta.size();
      return row_;
    }

   private:
    const Shared* shared_;
    const Entry* entry_;
    const char* group_;
    const Decimal* numbers_;
    Row row_;
    size_t rows_left_ = 0;
  };

  void add(const Row& row) {
    if (shared_.empty() || !is_like(shared_.end()[-1].row, row)) *shared_.extend(1) = {row};
    ++shared_.end()[-1].rows;
    *entries_.extend(1) = {row.group.size(), row.revision};
    row.group.copy(groups_.extend(row.group.size()), row.group.size());
    Decimal* number = numbers_.extend(row.values.size() + row.delta.size());
    for (const Decimal value : row.values) *number++ = value;
    for (const Decimal value : row.delta) *number++ = value;
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] size_t bytes() const {
    return shared_.size() * sizeof(Shared) + entries_.size() * sizeof(Entry) + groups_.size() +
           numbers_.size() * sizeof(Decimal);
  }

  void reserve_like(const RowBuffer& other) {
    const auto reserve = [](auto& list, const auto& like) { list.reserve(like.size() * 5 / 4); };
    reserve(shared_, other.shared_);
    reserve(entries_, other.entries_);
    reserve(groups_, other.groups_);
    reserve(numbers_, other.numbers_);
  }

  // Keeps its memory.
  void clear() {
    shared_.truncate(0);
    entries_.truncate(0);
    groups_.truncate(0);
    numbers_.truncate(0);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    Reader reader(*this);
    for (size_t left = size(); left > 0; --left) visit(reader.next());
  }

 private:
  static bool is_like(const Row& one, const Row& other) {
    return one.window == other.window && one.kind == other.kind && one.cause == other.cause &&
           one.watermark == other.watermark && one.published_at == other.published_at &&
           one.backfill == other.backfill && one.sequence == other.sequence &&
           one.values.size() == other.values.size() && one.delta.size() == other.delta.size();
  }

  LargeVector<Shared> shared_;
  LargeVector<Entry> entries_;
  LargeVector<char> groups_;
  LargeVector<Decimal> numbers_;
};

}  // namespace wmark
