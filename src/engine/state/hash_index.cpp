#include "engine/state/hash_index.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace wmark {

void HashIndex::grow() {
  if (places_.size() > kAbsent) {
    throw Error(
        ErrorKind::failure,
        "a window holds at most 2.6 billion groups or distinct values, and --dedupe as many");
  }
  resize(places_.size() * (places_.size() < 256 ? 4 : 2));
}

void HashIndex::clear() {
  std::ranges::fill(places_, Place{});
  rows_ = 0;
}

void HashIndex::reserve(size_t rows) {
  if (rows > capacity()) resize(std::bit_ceil(rows * 8 / 5 + 1));
}

void HashIndex::resize(size_t size) {
  LargeVector<Place> old = std::move(places_);
  places_ = {};
  std::fill_n(places_.extend(size), size, Place{});
  // Compact the occupied slots without branching first, since occupancy is unpredictable.
  size_t taken = 0;
  for (const Place place : old) {
    old[taken] = place;
    taken += place.row != kAbsent ? 1 : 0;
  }
  for (size_t at = 0; at < taken; ++at) put(old[at]);
}

}  // namespace wmark
