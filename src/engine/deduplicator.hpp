#pragma once

#include <absl/container/flat_hash_set.h>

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
  Deduplicator(const Deduplicator&) = delete;
  Deduplicator& operator=(const Deduplicator&) = delete;
  ~Deduplicator() = default;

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

  // Part of the hash stands beside the place, so that growing the index reads no value.
  struct Place {
    uint32_t hash = 0;
    mutable uint32_t index = 0;
  };
  struct Probe {
    uint32_t hash;
    const Key& value;
  };
  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    size_t operator()(const auto& item) const { return size_t{item.hash} << 7 | item.hash >> 25; }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    const Deduplicator* owner = nullptr;
    bool operator()(const Place& left, const Place& right) const {
      return left.index == right.index;
    }
    bool operator()(const Place& place, const Probe& probe) const {
      return place.hash == probe.hash && owner->at(place.index).value == probe.value;
    }
  };

  static Probe probe_for(const Key& value) {
    return {static_cast<uint32_t>(Key::Hash{}(value)), value};
  }
  [[nodiscard]] const Seen& at(size_t index) const {
    return seen_[index / kChunkSize][index % kChunkSize];
  }
  // Returns false, and does nothing, if the value is remembered at this watermark.
  bool remember(const Key& value, Time expiry, Watermark watermark);
  void forget_expired(Watermark watermark);

  DedupeSpec spec_;
  std::vector<Chunk> seen_;
  size_t count_ = 0;
  Arena long_values_;
  absl::flat_hash_set<Place, Hash, Equal, LargeAllocator<Place>> index_{0, Hash{}, Equal{this}};
  Time first_expiry_ = kNever;
  size_t next_look_at_ = 0;  // The count at which to look for expired values.
  size_t saved_count_ = 0;
  bool log_is_outdated_ = false;
};

}  // namespace wmark
