#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "engine/counters.hpp"
#include "engine/deduplicator.hpp"
#include "engine/operator.hpp"
#include "engine/watermark_tracker.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// A lateness that gives way to another at a moment on the job's clock.
struct LatenessExpiry {
  Time at = kNever;
  Duration lateness_after = 0;
};

struct EngineSpec {
  JobShape shape;
  WatermarkSpec watermark;
  Policy policy = Policy::update;
  std::optional<Duration> horizon;
  LatenessExpiry expiry;
  std::optional<Time> begins_at;  // A new job is not given the input from before this time.
  bool replays = false;           // The job's clock is the greatest ingest time.
  bool records_missed = false;
  bool is_saved = false;
  std::optional<DedupeSpec> dedupe;  // In a join, of the left side.
  std::optional<DedupeSpec> right_dedupe;
  std::optional<size_t> id_column;  // Among a batch's keys.
};

// Runs one job: judges each event, then moves the watermark, then publishes what that sealed.
//
// It does no I/O and reads no clock, so the same calls always give the same rows. Its state can be
// saved between any two calls, a change at a time.
class Engine {
 public:
  Engine(const EngineSpec& spec, EngineListener& listener, const SavedState& saved = {});

  // Seals what changed settings allow, and names the known partitions. Comes before other calls
  // that change anything, but after `set_wall_clock`.
  void start();

  // If a sum overflows in this or any other call, the state is of no further use.
  void add(const Events& events, size_t side = 0);
  // Throws the same error beforehand, changing nothing. See Operator::try_sums.
  void check_sums(const Batch& batch, size_t row);
  [[nodiscard]] bool would_overflow(const Batch& batch, size_t row);
  void count_bad_record() { ++counters_.bad; }

  // The wall clock says which events are from the future. Outside a replay it is the job's clock.
  void set_wall_clock(Time now);
  // Silence outside a replay. See WatermarkTracker.
  void pass_silence(Duration length);

  // Lets the caller change the tracker, then seals whatever that allows.
  template <typename Change>
  void steer(Change change) {
    change(tracker_);
    follow_watermark();
  }

  void publish_corrections() { operator_->publish_corrections(); }
  void seal_through(Time time);
  void seal_everything();
  // For a job that may go on: sealing the windows of events from the future would make all late.
  void seal_all_but_future();
  // No event will come any more, so windows that seal from now on need not be kept.
  void end_events() { context_.rules.change(Policy::drop, spec_.horizon, context_.watermark); }

  [[nodiscard]] const EngineSpec& spec() const { return spec_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] WatermarkTracker& tracker() { return tracker_; }
  [[nodiscard]] Operator& operation() { return *operator_; }
  [[nodiscard]] OperatorContext& context() { return context_; }
  [[nodiscard]] size_t open_bytes() const;

  // What the user should be told, each thing once. `is_ending` if the run is over.
  [[nodiscard]] std::vector<std::string> take_notices(bool is_ending);

  [[nodiscard]] StateChanges save();

 private:
  void restore(const SavedState& saved);
  void add_uncounted(const Events& events);
  size_t add_run(Events events);  // Returns how many it took.
  void add_one(const Batch& batch, size_t row);
  bool judge(const Batch& batch, size_t row);  // Returns false for a duplicate.
  void replay_to(Time ingest_time, Time event_time);
  void pass_time(Time now);
  void end_temporary_lateness();

  void follow_watermark() {
    context_.watermark = tracker_.watermark();
    if (context_.watermark.has_sealed(operator_->next_seal())) operator_->seal();
  }

  EngineSpec spec_;
  OperatorContext context_;
  WatermarkTracker tracker_;
  std::unique_ptr<Operator> operator_;
  std::array<std::optional<Deduplicator>, 2> deduplicators_;  // For each side.
  Counters counters_;
  Time wall_clock_ = 2 * kTimeLimit;  // Until it is set, no event is ahead of it.
  bool replay_has_begun_ = false;
  bool has_left_future_open_ = false;
  bool has_told_withheld_ = false;
  std::array<Watermark, 512> before_;  // For each event of a run.
};

}  // namespace wmark
