#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "engine/counters.hpp"
#include "engine/deduplicator.hpp"
#include "engine/watermark_tracker.hpp"

namespace wmark {

// A temporary lateness: at time `at` on the job's clock, it becomes `lateness_after`.
struct LatenessExpiry {
  Time at = kNever;
  Duration lateness_after = 0;
};

struct SequencerSpec {
  WatermarkSpec watermark;
  bool replays = false;  // The job's clock is the greatest ingest time, and not the wall clock.
  LatenessExpiry expiry;
  std::array<std::optional<DedupeSpec>, 2> dedupe;  // For each side.
};

// Takes a Sequencer's output. Only `on_sequenced` is needed where nothing is published.
class SequenceListener {
 public:
  SequenceListener() = default;
  SequenceListener(const SequenceListener&) = delete;
  SequenceListener& operator=(const SequenceListener&) = delete;
  virtual ~SequenceListener() = default;

  // Consecutive events, none a duplicate, each with the watermark that those before it made.
  virtual void on_sequenced(const Events& events, std::span<const Watermark> watermarks,
                            size_t side) = 0;

  // The watermark has reached the time given to Sequencer::stop_at.
  virtual void on_stop() {}
  // The first watermark at which anything is published. Silence skips the stops before it.
  [[nodiscard]] virtual Time next_seal() { return kNever; }
  // A replay's clock has reached a whole second.
  virtual void on_second() {}
  // An idle timeout, and no event, moved the watermark over this range.
  virtual void on_move_by_silence(Time /*from*/, Time /*to*/) {}
  virtual void on_lateness_restored(Duration /*lateness*/, Time /*at*/) {}
  // An event that is more than kDefaultMaxFuture ahead has become the newest.
  virtual void on_leap(const Batch& /*batch*/, size_t /*row*/, Duration /*lead*/) {}

  // See Deduplicator::FirstChangeable.
  [[nodiscard]] virtual Time first_changeable(Watermark /*watermark*/) { return kNoTime; }
};

// Does all that depends on the order of the whole stream: it keeps the job's clock, leaves out
// duplicates, and gives each event its watermark. Every command that reads events has one.
//
// It is the serial part of a job, so it must stay at a few nanoseconds an event. It reads no clock
// and does no I/O: the same calls always give the same output.
class Sequencer {
 public:
  static constexpr size_t kMostEventsPerCall = 512;  // To SequenceListener::on_sequenced.

  Sequencer(SequencerSpec spec, SequenceListener& listener);

  // Names the known partitions, and applies a lateness that differs from the restored one.
  void start();
  void add(const Events& events, size_t side = 0);

  // The wall clock says which events are from the future. Outside a replay it is the job's clock.
  void set_wall_clock(Time now);
  // Time in which input was awaited and did not come. A replay measures that on ingest times.
  void pass_silence(Duration length);
  // Calls `change(tracker)`, for news of partitions and files, and then follows the watermark.
  template <typename Change>
  void steer(Change change) {
    change(tracker_);
    follow_watermark();
  }
  // Asks for one call of SequenceListener::on_stop, before any event meets this watermark.
  void stop_at(Time watermark) { stop_ = watermark; }

  [[nodiscard]] const SequencerSpec& spec() const { return spec_; }
  [[nodiscard]] WatermarkTracker& tracker() { return tracker_; }
  [[nodiscard]] Watermark watermark() const { return tracker_.watermark(); }
  [[nodiscard]] Time clock() const { return clock_; }
  // Every event that is passed on counts as on time, until the caller moves it to `late`.
  [[nodiscard]] Counters& counters() { return counters_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  // These two are not saved.
  [[nodiscard]] int64_t out_of_order() const { return out_of_order_; }
  [[nodiscard]] int64_t advances() const { return advances_; }

  [[nodiscard]] bool dedupes() const { return deduplicators_[0] || deduplicators_[1]; }
  // The ids that are no longer recent, which may move to disk.
  [[nodiscard]] SealedTables& old_ids() { return old_ids_; }
  [[nodiscard]] size_t id_bytes() const;

  void save(SerialWriter& header) const;
  void restore(SerialReader& header);
  void save_ids(StateChanges& changes);
  void restore_ids(const std::vector<SavedRows>& log);

 private:
  void add_new(const Events& events, size_t side);
  // These pass on a prefix of the events, and return the row after it.
  size_t add_plain(const Events& events);
  size_t add_each(const Events& events, size_t side);
  void observe(const Batch& batch, size_t row, size_t side);
  void pass_on(const Events& events, size_t side);

  [[nodiscard]] bool moves_replay(Time ingest_time) const {
    return spec_.replays && (ingest_time > tracker_.clock() || !replay_has_begun_);
  }
  void replay_to(Time ingest_time, Time event_time);
  void pass_time(Time now);
  void end_temporary_lateness();
  void follow_watermark() {
    if (!watermark().has_sealed(stop_)) return;
    stop_ = kNever;
    listener_.on_stop();
  }

  SequencerSpec spec_;
  SequenceListener& listener_;
  WatermarkTracker tracker_;
  SealedTables old_ids_;
  std::array<std::optional<Deduplicator>, 2> deduplicators_;
  bool is_plain_;  // The watermark is simply the newest event time less the lateness.

  Counters counters_;
  int64_t out_of_order_ = 0;
  int64_t advances_ = 0;
  Time stop_ = kNever;
  Time clock_ = kNoTime;
  Time wall_clock_ = 2 * kTimeLimit;  // Until it is set, no event is ahead of it.
  bool replay_has_begun_ = false;
  std::array<Watermark, kMostEventsPerCall> watermarks_;
};

}  // namespace wmark
