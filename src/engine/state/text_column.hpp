#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/error.hpp"
#include "core/large_memory.hpp"
#include "core/prefetch.hpp"

namespace wmark {

// One text per row, in a single buffer. A text that outgrows its slot moves to the end. Long texts
// then get 50% spare capacity, which keeps abandoned space proportional to live data.
class TextColumn {
 public:
  void add_row() { places_.push_back({}); }

  [[nodiscard]] std::string_view read(size_t row) const {
    return {bytes_.begin() + places_[row].offset, places_[row].size};
  }

  // Keeps the text's prefix and returns its start. Growing one text may move all of them.
  char* resize(size_t row, size_t size) {
    Place& place = places_[row];
    if (size > place.room) {
      const size_t room = place.room < kLong ? size : size + size / 2;
      if (room > std::numeric_limits<uint32_t>::max()) {
        throw Error(ErrorKind::failure, "one key's events or sessions outgrew the limit of 2 GiB");
      }
      const size_t offset = bytes_.size();
      char* const moved = bytes_.extend(room);
      if (place.size > 0) read(row).copy(moved, place.size);
      place = {offset, place.size, static_cast<uint32_t>(room)};
    }
    place.size = static_cast<uint32_t>(size);
    return bytes_.begin() + place.offset;
  }

  // Shortens a text that was given more room than it turned out to need.
  void cut(size_t row, size_t size) {
    Place& place = places_[row];
    place.size = static_cast<uint32_t>(size);
    if (size >= kLong || place.offset + place.room != bytes_.size()) return;
    place.room = place.size;
    bytes_.truncate(place.offset + size);
  }

  void reserve_like(const TextColumn& other) {
    places_.reserve(other.places_.size() * 9 / 8);
    bytes_.reserve(other.bytes_.size() * 9 / 8);
  }

  [[gnu::always_inline]] void prefetch_place(size_t row) const { prefetch(&places_[row]); }
  [[nodiscard]] size_t bytes() const { return places_.bytes() + bytes_.bytes(); }

 private:
  static constexpr size_t kLong = 96;

  struct Place {
    size_t offset = 0;
    uint32_t size = 0;
    uint32_t room = 0;
  };

  LargeVector<Place> places_;
  LargeVector<char> bytes_;
};

// One row's text, to be changed.
class TextCell {
 public:
  TextCell(TextColumn& column, size_t row) : column_(column), row_(row) {}

  [[nodiscard]] std::string_view read() const { return column_.read(row_); }
  char* resize(size_t size) { return column_.resize(row_, size); }
  void cut(size_t size) { column_.cut(row_, size); }
  void assign(std::string_view text) { text.copy(resize(text.size()), text.size()); }

 private:
  TextColumn& column_;
  size_t row_;
};

}  // namespace wmark
