#pragma once

#include <vector>

#include "core/batch.hpp"
#include "core/large_allocator.hpp"
#include "engine/state/saved_state.hpp"
#include "engine/watermark.hpp"

namespace wmark {

inline constexpr Duration kDefaultDedupeWithin = kDay;

struct DedupeSpec {
  size_t column = 0;  // Among a batch's keys.
  Duration within = kDefaultDedupeWithin;
};

// Recognises repeats exactly. It may hold a day of ids, so it is leaner than a StateTable: a list
// of the values in order of arrival, which is also its saved form, and an index of places in that.
class Deduplicator {
 public:
  explicit Deduplicator(DedupeSpec spec) : spec_(spec) {}

  // Remembers the event's value if it is not a repeat.
  bool is_repeat(const Batch& batch, size_t row, Watermark watermark);

  [[nodiscard]] size_t bytes() const;
  void save(OpenChanges& changes);
  void restore(const std::vector<SavedRows>& log);

 private:
  struct Seen {
    Key value;
    Time expiry = 0;  // It is forgotten once the watermark gets here.
  };
  using Chunk = std::vector<Seen, LargeAllocator<Seen>>;
  static constexpr size_t kChunkSize = 1 << 18;

  // Nearly every look-up is for a new value, and misses every cache. Linear probing then waits for
  // memory once, where Abseil's table waits twice. Part of the hash stands beside the number, so
  // that neither a miss nor growing the index reads a value.
  struct Place {
    uint32_t hash = 0;
    uint32_t number = 0;  // In the list, from 1. Zero marks a free place.
  };
  using Index = std::vector<Place, LargeAllocator<Place>>;

  static uint32_t hash_of(const Key& value) { return static_cast<uint32_t>(Key::Hash{}(value)); }
  [[nodiscard]] size_t home_of(uint32_t hash) const { return hash * index_.size() >> 32; }
  [[nodiscard]] size_t after(size_t place) const { return (place + 1) & (index_.size() - 1); }
  [[nodiscard]] const Seen& at(size_t index) const {
    return seen_[index / kChunkSize][index % kChunkSize];
  }
  // Returns false, and does nothing, if the value is remembered at this watermark.
  bool remember(const Key& value, Time expiry, Watermark watermark);
  void grow_index();
  void forget_expired(Watermark watermark);

  DedupeSpec spec_;
  std::vector<Chunk> seen_;
  size_t count_ = 0;
  Arena long_values_;
  Index index_ = Index(64);
  Time first_expiry_ = kNever;
  size_t next_look_at_ = 0;  // The count at which to look for expired values.
  size_t saved_count_ = 0;
  bool log_is_outdated_ = false;
};

}  // namespace wmark
