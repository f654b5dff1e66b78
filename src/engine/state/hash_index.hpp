#pragma once

#include <cstdint>

#include "core/key.hpp"
#include "core/large_memory.hpp"
#include "core/prefetch.hpp"

namespace wmark {

// A linear-probing hash index from key hashes to row numbers. The caller stores the keys.
//
// Abseil's table would store the keys again, and cost two cache misses where this costs one. Each
// slot has 32 bits of the hash, so neither a failed look-up nor a resize reads a key.
class HashIndex {
 public:
  using Row = uint32_t;
  static constexpr Row kAbsent = ~Row{0};

  HashIndex() { resize(4); }

  [[nodiscard, gnu::always_inline]] static uint32_t hash_of(const Key& key) {
    return static_cast<uint32_t>(Key::Hash{}(key));
  }

  // Returns a row with this hash for which `matches(row)` is true, or kAbsent.
  template <typename Matches>
  [[nodiscard, gnu::always_inline]] Row find(uint32_t hash, Matches matches) const {
    for (size_t at = likely_place(hash);; at = after(at)) {
      const Place place = places_[at];
      if (place.row == kAbsent || (place.hash == hash && matches(place.row))) return place.row;
    }
  }

  // A branchless guess at the row with this hash, or row 0. The caller must check the key.
  [[nodiscard, gnu::always_inline]] Row guess(uint32_t hash) const {
    const Place place = places_[likely_place(hash)];
    return place.row & -(Row{place.hash == hash} & Row{place.row != kAbsent});
  }

  // Rows are numbered in the order in which they are added.
  void add(uint32_t hash) {
    if (rows_ >= capacity()) grow();
    put({hash, rows_++});
  }

  [[gnu::always_inline]] void prefetch_place(uint32_t hash) const {
    prefetch(&places_[home_of(hash)]);
  }

  void clear();  // Keeps its memory.
  void reserve(size_t rows);
  [[nodiscard]] size_t bytes() const { return places_.bytes(); }

 private:
  struct Place {
    uint32_t hash = 0;
    Row row = kAbsent;
  };

  [[nodiscard]] size_t capacity() const { return places_.size() * 5 / 8; }
  [[nodiscard]] size_t home_of(uint32_t hash) const { return hash * places_.size() >> 32; }
  [[nodiscard]] size_t after(size_t at) const { return (at + 1) & (places_.size() - 1); }
  // Nearly every probe ends at the home slot or the next. A branch between the two would
  // mispredict, so the choice is arithmetic.
  [[nodiscard, gnu::always_inline]] size_t likely_place(uint32_t hash) const {
    const size_t at = home_of(hash);
    const bool is_taken = places_[at].row != kAbsent;
    return (at + (size_t{is_taken} & size_t{places_[at].hash != hash})) & (places_.size() - 1);
  }

  void put(Place place) {
    size_t at = home_of(place.hash);
    while (places_[at].row != kAbsent) at = after(at);
    places_[at] = place;
  }
  void grow();
  void resize(size_t size);

  LargeVector<Place> places_;
  Row rows_ = 0;
};

}  // namespace wmark
