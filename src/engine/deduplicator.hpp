#pragma once

#include <vector>

#include "core/batch.hpp"
#include "engine/state/hash_index.hpp"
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

  void remember(const Key& value, Time expiry);
  void forget_expired(Watermark watermark);

  DedupeSpec spec_;
  LargeVector<Seen> seen_;
  Arena long_values_;
  HashIndex index_;
  Time first_expiry_ = kNever;
  size_t next_look_at_ = 0;  // The count at which to look for expired values.
  size_t saved_count_ = 0;
  bool log_is_outdated_ = false;
};

}  // namespace wmark
