#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/batch.hpp"
#include "engine/old_ids.hpp"
#include "engine/state/hash_index.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// An id that is null or empty identifies nothing.
[[nodiscard]] inline bool is_null_id(const Key& id) {
  return id.text().empty() || id.ends_in_null();
}

[[nodiscard]] bool has_null_part(std::string_view text);

struct DedupeSpec {
  size_t column = 0;  // Among a batch's keys.
  bool has_several_fields = false;
  // How long an id is remembered. By default, as long as its event's windows can change, and at
  // least a day.
  std::optional<Duration> within;
  size_t memory = size_t{1} << 30;  // Bytes of ids in memory; older ids then spill to disk.

  // A composite id is null if any of its fields is.
  [[nodiscard]] bool is_null(const Key& id) const {
    return has_several_fields ? has_null_part(id.text()) : is_null_id(id);
  }
};

// Detects duplicate ids exactly. It may hold a day of ids, so it is leaner than a StateTable: a
// list of ids in arrival order, which is also the saved form, and a hash index into the list.
class Deduplicator {
 public:
  // Gives the earliest time at which an event can still change a window, or kNoTime for any.
  using FirstChangeable = std::function<Time(Watermark)>;

  Deduplicator(DedupeSpec spec, SealedTables& tables, FirstChangeable first_changeable,
               size_t side = 0);

  // Remembers the event's value if it is not a repeat.
  bool is_repeat(const Batch& batch, size_t row, Watermark watermark);

  [[nodiscard]] size_t bytes() const;
  void save(OpenChanges& changes);
  void restore(const std::vector<SavedRows>& log);

 private:
  [[nodiscard]] Time forgotten_through(Watermark watermark) const;
  void remember(const Key& value, Time expiry);
  void make_room(Watermark watermark);
  void keep_only_after(Time expiry);

  DedupeSpec spec_;
  Duration within_;
  TableId log_;
  FirstChangeable first_changeable_;
  LargeVector<SeenId> seen_;
  Arena long_values_;
  HashIndex index_;
  OldIds old_;
  Time first_expiry_ = kNever;
  size_t next_look_at_ = 0;  // The count at which to look for expired values.
  size_t saved_count_ = 0;
  bool log_is_outdated_ = false;
};

}  // namespace wmark
