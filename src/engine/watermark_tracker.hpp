#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/batch.hpp"
#include "core/serial.hpp"
#include "engine/partitions.hpp"
#include "engine/watermark.hpp"

namespace wmark {

inline constexpr Duration kDefaultMaxFuture = 5 * kMinute;

struct WatermarkSpec {
  Duration lateness = 0;
  std::optional<size_t> partition_column;  // Among a batch's keys.
  std::vector<std::string> known_partitions;
  std::optional<Duration> idle_timeout;
  std::optional<Duration> max_future;
  bool advances_by_file = false;
  // In a join, each side is one partition, unless it has a partition column of its own.
  bool has_sides = false;
  std::array<std::optional<size_t>, 2> side_partition_columns;
};

// How far an event's time is ahead of the earlier of its ingest time and the wall clock. The ingest
// time alone will not do, since it may come from the same wrong clock.
[[nodiscard]] inline Duration lead_of(Time event_time, Time ingest_time, Time now) {
  return event_time - (ingest_time != kNoTime ? std::min(ingest_time, now) : now);
}
[[nodiscard]] inline Duration lead_of(const Batch& batch, size_t row, Time now) {
  return lead_of(batch.event_time[row], batch.ingest_time[row], now);
}

// An event from the future counts in its window, but must not advance the watermark.
[[nodiscard]] inline bool is_from_future(const Batch& batch, size_t row, Time now,
                                         const std::optional<Duration>& max_future) {
  return max_future && lead_of(batch, row, now) > *max_future;
}

// Moves the watermark: the newest event time of the slowest active partition, less the lateness.
//
// The tracker reads no clock. Idleness is measured by the times given to `pass_time`: ingest times
// in a replay, and otherwise only the time spent waiting for input.
class WatermarkTracker {
 public:
  explicit WatermarkTracker(WatermarkSpec spec) : spec_(std::move(spec)) {}

  [[nodiscard]] const WatermarkSpec& spec() const { return spec_; }
  [[nodiscard]] Watermark watermark() const { return watermark_; }
  [[nodiscard]] Time newest() const { return newest_; }  // Of all partitions.
  [[nodiscard]] Time clock() const { return clock_; }
  [[nodiscard]] Duration silence() const { return clock_ - last_heard_; }  // Of all partitions.
  [[nodiscard]] const std::vector<Partition>& partitions() const { return partitions_.all(); }
  [[nodiscard]] size_t bytes() const { return partitions_.bytes(); }
  // The active partition that is furthest behind, or null.
  [[nodiscard]] const Partition* slowest() { return partitions_.slowest(); }

  // Whether a replay may advance its clock to `ingest_time`. A future ingest time must be wrong.
  [[nodiscard]] bool trusts_arrival(Time ingest_time, Time now) const {
    return !spec_.max_future || ingest_time - *spec_.max_future <= now;
  }

  // The listener is called for each watermark advance that is due only to an idle timeout.
  using SilenceListener = std::function<void(Time from, Time to)>;
  void on_move_by_silence(SilenceListener listener) { silence_listener_ = std::move(listener); }

  // Advances the watermark for an event that has been judged. Returns false for an event from the
  // future, whose time is ignored.
  bool observe(const Batch& batch, size_t row, Time now, size_t side = 0) {
    const bool counts = !is_from_future(batch, row, now, spec_.max_future);
    const Time time = counts ? batch.event_time[row] : kNoTime;
    if (spec_.has_sides) [[unlikely]] {
      hear_side(batch, row, side, time);
    } else if (spec_.partition_column) {
      hear(batch.keys[*spec_.partition_column][row], time);
    } else {
      last_heard_ = clock_;
      if (time > newest_) {
        newest_ = time;
        raise_for(time);
      }
    }
    return counts;
  }

  // Whether the watermark is simply the newest event time less the lateness.
  [[nodiscard]] bool is_plain() const {
    return !spec_.partition_column && !spec_.has_sides && !spec_.advances_by_file;
  }
  // A batched `observe`; requires `is_plain()`. Writes the watermark before each event to `before`.
  // Stops when the watermark reaches `until`, or at an event from the future.
  struct Observed {
    size_t events = 0;
    int64_t out_of_order = 0;
    int64_t advances = 0;
  };
  Observed observe_plain(const Events& events, Time now, Time until, Watermark* before);

  void hear(const Key& partition, Time time) {
    hear(partitions_.find_or_add(partition, clock_), time);
  }

  // Registers a partition, which holds the watermark back until it sends an event, goes idle or
  // finishes.
  void expect(const std::string& partition);
  void finish(const std::string& partition);
  // Resets the idle timer of a partition that has unread events.
  void keep_awake(const std::string& partition);
  void end_file();

  // Sets the clock for the first time.
  void start_clock(Time now);

  // Advances the clock towards `now`, but stops early if idle timeouts take the watermark to
  // `goal`. Returns true if the clock reached `now`.
  bool pass_time(Time now, Time goal = kNever);

  void raise_to(Time time) { watermark_.time = std::max(watermark_.time, time); }
  void set_lateness(Duration lateness);

  void save(SerialWriter& out) const;
  void restore(SerialReader& in);

 private:
  void raise_for(Time progress) {
    if (progress == kNoTime) return;
    if (spec_.advances_by_file) {
      progress_in_file_ = std::max(progress_in_file_, progress);
    } else {
      raise_to(progress - spec_.lateness);
    }
  }
  void hear(Partitions::Id partition, Time time) {
    last_heard_ = clock_;
    newest_ = std::max(newest_, time);
    if (partitions_.hear(partition, time, clock_)) follow_slowest();
  }
  void follow_slowest();
  void report_silence_since(Time from);
  void hear_side(const Batch& batch, size_t row, size_t side, Time time);

  WatermarkSpec spec_;
  Watermark watermark_;
  Time newest_ = kNoTime;
  Time progress_in_file_ = kNoTime;
  Time clock_ = 0;
  Time last_heard_ = 0;
  Partitions partitions_;
  SilenceListener silence_listener_;
  std::array<std::optional<Partitions::Id>, 2> side_partitions_;  // For unpartitioned join sides.
};

}  // namespace wmark
