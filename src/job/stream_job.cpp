#include "job/stream_job.hpp"

#include <fmt/core.h>

#include <map>

#include "core/text.hpp"
#include "engine/watermark_reason.hpp"
#include "input/paths.hpp"
#include "job/bad_streaks.hpp"
#include "job/job_engine.hpp"
#include "job/observer.hpp"
#include "job/progress.hpp"
#include "job/sequencer_feed.hpp"
#include "job/store.hpp"

namespace wmark {
namespace {

constexpr const char* kHowToSkip = "; give --on-bad skip to go on without it";

// The first of the events with a number above about 8e16, or their end. It would take billions of
// lesser ones to make a sum overflow.
size_t first_huge(const Events& events) {
  constexpr Decimal kHuge = Decimal::from_units(Int128{1} << 96);
  size_t first = events.end;
  for (const std::vector<Decimal>& numbers : events.batch->numbers) {
    for (size_t row = events.begin; row < first; ++row) {
      if (numbers[row].or_zero().abs() > kHuge) first = row;
    }
  }
  return first;
}

// Passes events from the input to the engine, and what the engine makes of them to the store.
class StreamRun : public SequencerFeed, public EngineListener {
 public:
  StreamRun(const StreamJob& job, Output& console, const Environment& environment)
      : SequencerFeed(job.is_final), job_(job), environment_(environment) {
    // A mistyped source must not leave a ledger behind, nor be waited for.
    for (const InputOptions* side : {&job.input, job.right_input ? &*job.right_input : nullptr}) {
      if ((job.ledger || job.is_endless()) && side != nullptr && !side->reads_topics())
        static_cast<void>(expand_sources(side->sources, side->outputs));
    }
    store_ = job.ledger ? make_ledger_store(job, console) : make_direct_store(job, console);
    EngineSpec spec = job.engine;
    spec.records_missed = job.ledger || job.sums_missed;
    spec.is_saved = job.ledger.has_value();
    spec.begins_at = job.input.kafka.start;
    InputOptions input = job.input;
    SavedState saved;
    store_->resume(spec, saved, input);
    engine_ = &*host_.emplace(job, spec, *this, saved);
    input_.emplace(input, environment.notify);
    if (auto right = job.right_input) {
      right->files.history = input.files.history;
      input_->add_side(std::move(*right));
    }
    at_start_ = engine_->counters();
    if (input_->is_live()) input_->survey().judge_as_it_comes();
    if (job.bad_records.skips_only_odd) bad_streaks_.emplace(at_start_.read() > at_start_.bad);

    store_->begin(*engine_, *input_);
    const std::string& bad_out = job.bad_records.out_path;
    bad_records_.emplace(job.bad_records.skips);
    if (!bad_out.empty())
      bad_records_->keep_in(store_->open_side_file(bad_out), bad_out, job.input.files.read);
    for (size_t side = 0; side < late_outs_.size(); ++side) {
      const std::string& path = side == 0 ? job.late_out : job.right_late_out;
      if (path.empty()) continue;
      late_outs_[side].emplace(store_->open_side_file(path), path,
                               (side == 0 ? job.input : *job.right_input).files.read,
                               RecordFile::Holds::events);
    }
  }

  StreamSummary run() {
    sequencer().set_wall_clock(wall_clock());
    engine_->start();
    store_->keep_up();
    try {
      read_input() ? end_input() : stop_early();
    } catch (const StoppedAtBadRecord& error) {
      stop_at(error.what());
      throw;
    } catch (const SourceRefused& error) {
      stop_at(error.what());
      throw;
    } catch (const PlacedOverflow& error) {
      // The state cannot be committed, but the rows before the overflow are right. Printing them
      // all keeps the output from depending on how far the writer's thread had got.
      store_->set_obstacle(error.what());
      job_.ledger || doubt() ? store_->abandon() : store_->finish();
      throw;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::bad_data) {
        store_->set_obstacle(error.what());
        store_->abandon();
      }
      throw;
    }
    if (!input_->survey().missing_field()) store_->finish();
    bad_records_->report(environment_.notify);
    tell_findings();
    std::ranges::for_each(engine_->take_notices(true), environment_.notify);
    StreamSummary summary{engine_->counters() - at_start_, engine_->watermark().time,
                          engine_->open_windows(), explain_watermark(*engine_),
                          input_->new_copies()};
    for (const auto& [bounds, missed] : missed_)
      summary.missed.emplace_back(Window{bounds.second, bounds.first}, missed);
    return summary;
  }

 private:
  // Returns false if it was stopped before the end.
  bool read_input() {
    Progress progress(environment_);
    for (bool has_more = true; has_more;) {
      if (environment_.wants_stop()) return false;
      const Time now = wall_clock();
      sequencer().set_wall_clock(now);
      const bool is_new_second =
          std::exchange(second_, floor_div(now, kSecond)) != floor_div(now, kSecond);
      if (is_new_second && input_->is_live() && !job_.engine.replays)
        engine_->publish_corrections();
      if (job_.observer != nullptr) job_.observer->on_turn(*engine_, *input_);
      const Duration turn_began = steady_clock();
      has_more = pump();
      if (bad_streaks_) bad_streaks_->pass_turn(steady_clock() - turn_began);
      has_more ? keep_up() : engine_->drain();
      check_memory();
      if (input_->is_live() && is_new_second) tell_findings();
      if (!input_->is_live()) progress.update(engine_->records_read() - at_start_.read(), *input_);
    }
    return true;
  }

  // A live job's rows must not wait for a round to fill, so while the shards have work it does not
  // wait for input, and drains them as soon as none has come.
  bool pump() {
    constexpr Duration kLongestUndrained = 20 * kMillisecond;
    if (!input_->is_live() || engine_->is_drained()) {
      const bool has_more = input_->pump(*this, 100 * kMillisecond);
      drain_by_ = steady_clock() + kLongestUndrained;
      return has_more;
    }
    const int64_t read = engine_->records_read();
    const bool has_more = input_->pump(*this, 0);
    if (engine_->records_read() == read || steady_clock() >= drain_by_) engine_->drain();
    return has_more;
  }

  // Why what has been read must not be committed yet: a commit would tie the ledger to a misspelt
  // field, or move past bad records that a corrected command could read.
  [[nodiscard]] std::optional<std::string> doubt() {
    if (auto missing = input_->survey().missing_field()) return missing;
    return bad_streaks_ ? bad_streaks_->doubt() : std::nullopt;
  }

  void keep_up() {
    const auto reason = doubt();
    reason ? store_->hold(*reason) : store_->keep_up();
  }

  // Ends the run with all that came before the obstacle, if there is any and it is not in doubt.
  void stop_at(const std::string& obstacle) {
    engine_->drain();
    store_->set_obstacle(obstacle);
    if (engine_->counters().read() == 0 || doubt() ||
        (bad_streaks_ && bad_streaks_->has_open_streak())) {
      store_->abandon();
      return;
    }
    engine_->publish_corrections();
    store_->finish();
  }

  void stop_early() {
    input_->survey().tell_of_ambiguous_times();
    if (bad_streaks_) bad_streaks_->check_end();
    if (const auto missing = input_->survey().missing_field()) {
      if (input_->is_live()) throw Error(ErrorKind::bad_data, *missing);
      environment_.notify("nothing was committed, since so far " + *missing);
    }
    engine_->publish_corrections();
  }

  void end_input() {
    if (bad_streaks_) bad_streaks_->check_end();
    input_->survey().check_fields();
    store_->set_obstacle("");
    engine_->publish_corrections();
    if (!job_.ledger) engine_->end_events();
    if (job_.seal_through) engine_->seal_through(*job_.seal_through);
    if (job_.is_final) job_.ledger ? engine_->seal_all_but_future() : engine_->seal_everything();
  }

  void check_memory() {
    const std::optional<Error> fault = host_->memory_fault();
    if (!fault) return;
    stop_at("it outgrew --memory");
    throw Error(*fault);
  }

  // Each is told once.
  void tell_findings() {
    store_->tell_findings(environment_.notify);
    std::ranges::for_each(engine_->take_notices(false), environment_.notify);
    const auto missing = input_->survey().missing_field();
    if (missing && input_->is_live() && !std::exchange(has_told_missing_, true))
      environment_.notify("rows wait, since so far " + *missing);
    const std::string& disorder = input_->survey().disorder();
    if (!disorder.empty() && !std::exchange(has_told_disorder_, true))
      environment_.notify(disorder);
    const Counters& counters = engine_->counters();
    const bool future_holds = counters.future_in_a_row > 0 && counters.future > at_start_.future;
    if (future_holds && !std::exchange(has_told_future_, true)) {
      environment_.notify(explain_future(counters.future_in_a_row));
    }
  }

  void on_events(const Events& events, size_t side) override {
    if (job_.observer != nullptr) job_.observer->on_events(events);
    if (bad_streaks_) bad_streaks_->note_events(*events.batch);
    // A record of a topic or a live source cannot be mended, so it must never get into a commit.
    if (job_.bad_records.skips_any() || (job_.ledger && (input_->is_live() || reads_topics()))) {
      add_what_fits(events, side);
    } else {
      engine_->add(events, side);
    }
  }

  void add_what_fits(Events events, size_t side) {
    const Batch& batch = *events.batch;
    for (size_t row = first_huge(events); row < events.end;
         row = first_huge({&batch, row + 1, events.end})) {
      engine_->add({&batch, std::exchange(events.begin, row), row}, side);
      if (!engine_->would_overflow(batch, row)) continue;
      BadRecord bad{row, batch.records[row], SumOverflow().what()};
      if (!job_.bad_records.skips_any())
        throw Error(ErrorKind::bad_data, describe(batch, bad) + kHowToSkip);
      if (batch.text.empty()) bad.record = {.line = bad.record.line};
      skip(batch, bad);
      ++events.begin;
    }
    engine_->add(events, side);
  }

  [[nodiscard]] bool reads_topics() const {
    return job_.input.reads_topics() || (job_.right_input && job_.right_input->reads_topics());
  }

  void on_bad_record(const Batch& batch, const BadRecord& bad) override {
    if (bad_streaks_ && bad.can_skip) {
      bad_streaks_->check(batch, bad);
      if (bad_streaks_->would_raise_doubt(batch, bad) && !doubt()) store_->secure();
      bad_streaks_->note_skipped(batch, bad);
    }
    if (!job_.bad_records.skips && bad.can_skip && reads_topics())
      throw StoppedAtBadRecord(describe(batch, bad) + kHowToSkip);
    skip(batch, bad);
  }

  void skip(const Batch& batch, const BadRecord& bad) {
    bad_records_->take(batch, bad);
    // A live job may never end, which is when the others report.
    if (input_->is_live() && bad_records_->count() == 1) {
      environment_.notify(describe(batch, bad) + "; skipping it and any like it");
    }
    store_->add_bad_record(batch, bad);
    engine_->count_bad_record();
  }

  Sequencer& sequencer() override { return engine_->sequencer(); }

  void on_silence(Duration length) override {
    if (bad_streaks_) bad_streaks_->pass_silence(length);
    SequencerFeed::on_silence(length);
  }

  void on_rows(const RowBuffer& rows) override {
    if (job_.observer != nullptr)
      rows.for_each([&](const Row& row) { job_.observer->on_row(row); });
    if (job_.sums_missed && rows.count(RowKind::missed) > 0) {
      rows.for_each([&](const Row& row) {
        if (row.kind == RowKind::missed)
          missed_[{row.window.end, row.window.start}].tally(totals_of(row.delta));
      });
    }
    store_->add_rows(rows);
  }

  void on_verdict(const JudgedEvent& event) override {
    const Verdict verdict = event.verdict;
    auto& late_out = late_outs_[late_outs_[1] ? event.side : 0];
    if (late_out && (verdict.is_set_aside || verdict.is_dropped))
      late_out->copy(event.batch, event.batch.records[event.row]);
    if (verdict.is_set_aside && !late_out && !std::exchange(has_told_no_late_out_, true)) {
      environment_.notify(
          "late events came for windows that sealed under --policy side; with no --late-out, only "
          "the ledger's evidence has them");
    }
    store_->add_late_event(event);
  }

  void on_lateness_restored(Duration lateness, Time at) override {
    environment_.notify("the temporary lateness has run out; it is " + format_duration(lateness) +
                        " again");
    store_->note_lateness_restored(lateness, at);
  }

  const StreamJob& job_;
  const Environment& environment_;
  std::unique_ptr<Store> store_;
  std::optional<JobEngine> host_;
  Engine* engine_ = nullptr;
  std::optional<Input> input_;
  std::optional<BadRecords> bad_records_;
  std::optional<BadStreaks> bad_streaks_;
  std::array<std::optional<RecordFile>, 2> late_outs_;
  Counters at_start_;
  std::map<std::pair<Time, Time>, Totals> missed_;  // By window end and start.
  int64_t second_ = 0;
  Duration drain_by_ = 0;
  bool has_told_missing_ = false;
  bool has_told_disorder_ = false;
  bool has_told_future_ = false;
  bool has_told_no_late_out_ = false;
};

}  // namespace

StreamSummary run_stream(const StreamJob& job, Output& console, const Environment& environment) {
  try {
    return StreamRun(job, console, environment).run();
  } catch (const OutputClosed&) {
    throw Error(
        ErrorKind::failure,
        std::string("the reader of the output has left, so the job stopped unfinished") +
            (job.ledger ? "; the next run goes on from the last commit, and `wm show` has its rows"
                        : ""));
  }
}

}  // namespace wmark
