#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "core/error.hpp"
#include "core/large_memory.hpp"

namespace wmark {

// A text for each row, all in one block. One that outgrows its room moves to the end, and gets half
// as much again, so what is left behind stays in proportion.
class TextColumn {
 public:
  void add_row() { places_.push_back({}); }

  [[nodiscard]] std::string_view read(size_t row) const {
    return {bytes_.begin() + places_[row].offset, places_[row].size};
  }

  // Keeps the text's beginning. If the text grows, every text may move.
  std::span<char> resize(size_t row, size_t size) {
    Place& place = places_[row];
    if (size > place.room) {
      const size_t room = place.room == 0 ? size : size + size / 2;
      if (room > std::numeric_limits<uint32_t>::max()) {
        throw Error(ErrorKind::failure, "one key's events or sessions outgrew the limit of 2 GiB");
      }
      const size_t offset = bytes_.size();
      char* const moved = bytes_.extend(room);
      if (place.size > 0) read(row).copy(moved, place.size);
      place = {offset, place.size, static_cast<uint32_t>(room)};
    }
    place.size = static_cast<uint32_t>(size);
    return {bytes_.begin() + place.offset, size};
  }

  [[gnu::always_inline]] void prefetch(size_t row) const { __builtin_prefetch(&places_[row]); }
  [[nodiscard]] size_t bytes() const { return places_.bytes() + bytes_.bytes(); }

 private:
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
  void assign(std::string_view text) {
    text.copy(column_.resize(row_, text.size()).data(), text.size());
  }
  // Overwrites from `at`, and lengthens the text if need be.
  void write_at(size_t at, std::string_view text) {
    const size_t size = std::max(read().size(), at + text.size());
    text.copy(column_.resize(row_, size).data() + at, text.size());
  }

 private:
  TextColumn& column_;
  size_t row_;
};

}  // namespace wmark
