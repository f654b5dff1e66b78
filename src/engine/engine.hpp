#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/operator_kind.hpp"
#include "engine/sequencer.hpp"
#include "engine/shards/shards.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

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

// One job's computation: a Sequencer gives each event its watermark, and Shards turn the events
// into rows. It does no I/O, reads no clock and starts no thread, so the same calls always give the
// same rows, with any number of shards. Its state can be saved between any two calls.
//
// With several shards, the output of `add` and of the sequencer may reach the listener during a
// later call. Every function that reads the shards' state drains them first. If a sum overflows in
// any call, the state is of no further use.
class Engine final : private SequenceListener, private EngineListener {
 public:
  Engine(const EngineSpec& spec, EngineListener& listener, const SavedState& saved = {},
         Sharding sharding = {});

  // Where sealed state is found once it has left memory. Shards may ask it at the same time.
  void use_archive(Archive& archive);
  // For a job that has no archive. `make(shares)` gives a Spill for one of that many equal shares.
  void use_spills(const std::function<std::unique_ptr<Spill>(size_t shares)>& make);

  // Applies the settings, and seals what those allow. It comes before any event, and after
  // Sequencer::set_wall_clock.
  void start();
  void add(const Events& events, size_t side = 0) { sequencer_.add(events, side); }
  void count_bad_record() { ++sequencer_.counters().bad; }
  // For the clock, silence and partitions.
  [[nodiscard]] Sequencer& sequencer() { return sequencer_; }

  // Throws what `add` would if the event makes a sum overflow, and changes nothing.
  void check_sums(const Batch& batch, size_t row);
  [[nodiscard]] bool would_overflow(const Batch& batch, size_t row);

  // When these return, the listener has had every row so far.
  void drain() { shards_.drain(); }
  void publish_corrections();
  void seal_through(Time time);
  void seal_everything();
  // For a job that may go on: sealing the windows of events from the future would make all late.
  void seal_all_but_future();
  // No event will come any more, so windows that seal from now on need not be kept.
  void end_events();

  // These do not drain.
  [[nodiscard]] const EngineSpec& spec() const { return spec_; }
  [[nodiscard]] const OperatorKind& kind() const { return *kind_; }
  [[nodiscard]] Watermark watermark() const { return sequencer_.watermark(); }
  [[nodiscard]] int64_t records_read() const { return sequencer_.counters().read(); }
  [[nodiscard]] bool is_drained() const { return shards_.is_drained(); }
  [[nodiscard]] StateBytes recent_bytes();

  [[nodiscard]] const Counters& counters();
  [[nodiscard]] int64_t open_windows();
  [[nodiscard]] size_t open_bytes();
  // The events of the rows that needed input from before EngineSpec::begins_at.
  [[nodiscard]] Totals withheld();
  // What the user should be told, each thing once. `is_ending` if the run is over.
  [[nodiscard]] std::vector<std::string> take_notices(bool is_ending);

  [[nodiscard]] StateChanges save();
  // Lets go of sealed tables that the archive has. See SealedTables::shrink_to.
  void shrink_sealed_to(size_t bytes, int64_t saves_in_flight);

  // See Operator. The engine must have one shard.
  [[nodiscard]] std::vector<std::string> check(Window window, const LatestRows& latest,
                                               const Operator::SavedTable& saved);
  [[nodiscard]] std::unique_ptr<Recount> begin_recount(Window range);

 private:
  void restore(const SavedState& saved);
  void change_rules(Policy policy);
  void send(Barrier::Kind kind, Time silent_from = kNoTime);
  [[nodiscard]] Time last_seal(Time newest);
  [[nodiscard]] Shard& only_shard();
  [[nodiscard]] std::vector<SealedTables*> sealed_tables();

  void on_sequenced(const Events& events, std::span<const Watermark> watermarks,
                    size_t side) override;
  void on_stop() override;
  [[nodiscard]] Time next_seal() override;
  void on_second() override { send(Barrier::Kind::corrections); }
  void on_move_by_silence(Time from, Time /*to*/) override { send(Barrier::Kind::silence, from); }
  void on_lateness_restored(Duration lateness, Time at) override {
    listener_.on_lateness_restored(lateness, at);
  }
  [[nodiscard]] Time first_changeable(Watermark at) override {
    return kind_->first_changeable(rules_, at);
  }

  void on_rows(const RowBuffer& rows) override { listener_.on_rows(rows); }
  void on_verdict(const JudgedEvent& event) override;

  EngineSpec spec_;
  EngineListener& listener_;
  std::unique_ptr<OperatorKind> kind_;
  std::unique_ptr<BarrierSchedule> schedule_;
  LateRules rules_;  // Each shard has a copy.
  Sequencer sequencer_;
  Shards shards_;

  Time begins_at_ = kNoTime;
  Time clock_sent_ = kNoTime;
  std::array<int64_t, 2> last_numbers_{};  // See SequencedEvents.
  bool has_left_future_open_ = false;
  bool has_told_withheld_ = false;
};

}  // namespace wmark
