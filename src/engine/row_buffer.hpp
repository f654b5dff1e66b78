#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/large_memory.hpp"
#include "engine/row.hpp"

namespace wmark {

// Rows in the compact form in which they pass from operators to outputs, and between threads.
// Consecutive rows form a section if they differ only in their group, revision and numbers.
class RowBuffer {
  struct Section {
    Row like;          // Of its spans, only the sizes hold.
    size_t first = 0;  // Where it begins among the entries, the groups' bytes and the numbers.
    size_t first_byte = 0;
    size_t first_number = 0;
  };
  struct Entry {
    size_t group_size;
    int64_t revision;
  };

 public:
  // What a row does not share with its section. It points into the buffer, where 16 bytes can be
  // read from the start of any group.
  struct Stored {
    std::string_view group;
    int64_t revision;
    const Decimal* numbers;
  };

  // Reads the rows in order. The buffer must not change meanwhile.
  class Reader {
   public:
    explicit Reader(const RowBuffer& buffer)
        : buffer_(&buffer),
          next_section_(buffer.sections_.begin()),
          entry_(buffer.entries_.begin()),
          section_end_(entry_),
          group_(buffer.groups_.begin()),
          numbers_(buffer.numbers_.begin()) {}

    [[nodiscard]] std::string_view next_group() const { return {group_, entry_->group_size}; }

    // Returns how many rows, from the next on, are in one section. There must be a next row.
    [[gnu::always_inline]] size_t enter_section() {
      if (entry_ == section_end_) [[unlikely]] {
        row_ = next_section_++->like;
        section_end_ = next_section_ == buffer_->sections_.end()
                           ? buffer_->entries_.end()
                           : buffer_->entries_.begin() + next_section_->first;
      }
      return static_cast<size_t>(section_end_ - entry_);
    }
    [[nodiscard]] const Row& section() const { return row_; }  // After `enter_section`.

    // Valid until the next call.
    [[gnu::always_inline]] const Row& next() {
      enter_section();
      row_.group = next_group();
      row_.revision = entry_++->revision;
      row_.values = {numbers_, row_.values.size()};
      row_.delta = {numbers_ + row_.values.size(), row_.delta.size()};
      group_ += row_.group.size();
      numbers_ += row_.values.size() + row_.delta.size();
      return row_;
    }

   private:
    const RowBuffer* buffer_;
    const Section* next_section_;
    const Entry* entry_;
    const Entry* section_end_;
    const char* group_;
    const Decimal* numbers_;
    Row row_;
  };

  // The rows that `add_to_section` adds from now on are like this one. At least one must follow.
  void begin_section(const Row& like) {
    if (sections_.empty() || !is_like(sections_.end()[-1].like, like))
      *sections_.extend(1) = {like, size(), groups_.size(), numbers_.size()};
    width_ = like.values.size() + like.delta.size();
  }
  // `fill(numbers)` writes the row's values and then its delta, and returns its revision.
  template <typename Fill>
  [[gnu::always_inline]] void add_to_section(const Key& group, Fill fill) {
    // A short key holds its own text, so all its bytes can be read.
    const int64_t revision = fill(add_entry(group.text(), 0, true));
    entries_.end()[-1].revision = revision;
  }
  // These copy a row of another buffer, which must be like those of the current section.
  [[gnu::always_inline]] void add_to_section(const Stored& row) {
    Decimal* number = add_entry(row.group, row.revision, true);
    for (const Decimal value : std::span(row.numbers, width_)) *number++ = value;
  }
  [[gnu::always_inline]] void add_to_section(Reader& from) {
    const Row& row = from.next();
    add_to_section({row.group, row.revision, row.values.data()});
  }

  void add(const Row& row) {
    begin_section(row);
    Decimal* number = add_entry(row.group, row.revision, false);
    for (const Decimal value : row.values) *number++ = value;
    for (const Decimal value : row.delta) *number++ = value;
  }

  void append(const RowBuffer& other) {
    for (const auto& [like, first, first_byte, first_number] : other.sections_) {
      *sections_.extend(1) = {like, first + size(), first_byte + groups_.size(),
                              first_number + numbers_.size()};
    }
    std::ranges::copy(other.entries_, entries_.extend(other.entries_.size()));
    std::ranges::copy(other.groups_, extend_groups(other.groups_.size()));
    std::ranges::copy(other.numbers_, numbers_.extend(other.numbers_.size()));
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] size_t bytes() const {
    return sections_.size() * sizeof(Section) + entries_.size() * sizeof(Entry) + groups_.size() +
           numbers_.size() * sizeof(Decimal);
  }
  [[nodiscard]] size_t count(RowKind kind) const {
    size_t rows = 0;
    for (size_t section = 0; section < sections(); ++section)
      rows += like(section).kind == kind ? size_of(section) : 0;
    return rows;
  }

  [[nodiscard]] size_t sections() const { return sections_.size(); }
  [[nodiscard]] size_t size_of(size_t section) const {
    return (section + 1 < sections() ? sections_[section + 1].first : size()) -
           sections_[section].first;
  }
  [[nodiscard]] const Row& like(size_t section) const { return sections_[section].like; }

  // Calls `visit(Stored)` for each row of one section.
  template <typename Visit>
  void for_each_in(size_t section, Visit visit) const {
    const auto& [like, first, first_byte, first_number] = sections_[section];
    const char* group = groups_.begin() + first_byte;
    const Decimal* numbers = numbers_.begin() + first_number;
    for (const Entry& entry : std::span(entries_).subspan(first, size_of(section))) {
      visit(Stored{{group, entry.group_size}, entry.revision, numbers});
      group += entry.group_size;
      numbers += like.values.size() + like.delta.size();
    }
  }

  void reserve_like(const RowBuffer& other) {
    const auto reserve = [](auto& list, const auto& like) { list.reserve(like.size() * 5 / 4); };
    reserve(sections_, other.sections_);
    reserve(entries_, other.entries_);
    reserve(groups_, other.groups_);
    reserve(numbers_, other.numbers_);
  }

  // Keeps its memory.
  void clear() {
    sections_.truncate(0);
    entries_.truncate(0);
    groups_.truncate(0);
    numbers_.truncate(0);
  }

  template <typename Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    Reader reader(*this);
    for (size_t left = size(); left > 0; --left) visit(reader.next());
  }

  [[nodiscard]] static bool is_like(const Row& one, const Row& other) {
    return one.window == other.window && one.kind == other.kind && one.cause == other.cause &&
           one.watermark == other.watermark && one.published_at == other.published_at &&
           one.backfill == other.backfill && one.sequence == other.sequence &&
           one.values.size() == other.values.size() && one.delta.size() == other.delta.size();
  }

 private:
  static constexpr size_t kPadding = sizeof(Key);

  // Leaves `kPadding` bytes of room after the new ones.
  [[gnu::always_inline]] char* extend_groups(size_t size) {
    char* const room = groups_.extend(size + kPadding);
    groups_.truncate(groups_.size() - kPadding);
    return room;
  }

  // `is_padded` if `kPadding` bytes can be read from the group's start, however short it is.
  [[gnu::always_inline]] Decimal* add_entry(std::string_view group, int64_t revision,
                                            bool is_padded) {
    *entries_.extend(1) = {group.size(), revision};
    char* const text = extend_groups(group.size());
    if (is_padded && group.size() < kPadding) {
      std::memcpy(text, group.data(), kPadding);
    } else {
      group.copy(text, group.size());
    }
    return numbers_.extend(width_);
  }

  LargeVector<Section> sections_;
  LargeVector<Entry> entries_;
  LargeVector<char> groups_;
  LargeVector<Decimal> numbers_;
  size_t width_ = 0;  // The numbers of each row of the last section.
};

}  // namespace wmark
