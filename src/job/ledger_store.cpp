#include <algorithm>
#include <deque>
#include <mutex>

#include "job/observer.hpp"
#include "job/row_follower.hpp"
#include "job/run_settings.hpp"
#include "job/store.hpp"
#include "job/tracked_file.hpp"
#include "ledger/ledger_writer.hpp"
#include "plan/differences.hpp"

namespace wmark {
namespace {

constexpr std::string_view kStoppedAt = "the job could not go on: ";

// See Checkpoint::join_sources.
std::vector<std::string> join_sources_of(const StreamJob& job) {
  if (!job.right_input) return {};
  const auto name = [](const InputSource& source) {
    return source.is_topic() ? source.name : recorded_name(source.name);
  };
  return {name(job.input.sources[0]), name(job.right_input->sources[0])};
}

// Each side of a join has its own history, so after a swap both would be read again.
void check_sides(const std::vector<std::string>& recorded, const std::vector<std::string>& given) {
  for (size_t side = 0; side < std::min(recorded.size(), given.size()); ++side) {
    if (given[side] == recorded[side] || given[side] != recorded[1 - side]) continue;
    throw Error(
        ErrorKind::usage,
        given[side] +
            " was this ledger's other side in the last run; give the two in the same order");
  }
}

// Serializes the shards' and the sequencer's use of the ledger's single read connection.
class SharedArchive final : public Archive {
 public:
  explicit SharedArchive(Archive& archive) : archive_(archive) {}

  [[nodiscard]] Time last_time_of(TableId::Kind kind) override {
    const std::scoped_lock lock(mutex_);
    return archive_.last_time_of(kind);
  }
  [[nodiscard]] std::optional<std::string> find(const TableId& table,
                                                std::string_view key) override {
    const std::scoped_lock lock(mutex_);
    return archive_.find(table, key);
  }

 private:
  Archive& archive_;
  std::mutex mutex_;
};

class LedgerStore : public Store {
 public:
  LedgerStore(const StreamJob& job, Output& console)
      : job_(job),
        options_(*job.ledger),
        console_(console),
        writer_(options_.path, &job.plan),
        history_(writer_.ledger().sources()),
        problems_(writer_.ledger().checkpoint().problems) {}

  void resume(EngineSpec& spec, SavedState& state, InputOptions& input) override {
    check_sides(writer_.ledger().checkpoint().join_sources, join_sources_);
    state = writer_.ledger().state();
    const RunSettings settled = settle_settings(spec, options_.until, writer_.ledger().settings());
    settings_ = settled.settings;
    if (settled.is_change) changes_.push_back({settings_, options_.reason});
    spec.watermark.lateness = settings_.lateness;
    spec.expiry = settled.expiry;
    input.files.history = &history_;
    if (spec.id_column) input.files.identity_keys = *spec.id_column + 1;
    if (job_.observer != nullptr) job_.observer->on_resume(writer_.ledger());
  }

  void begin(Engine& engine, Input& input) override {
    engine_ = &engine;
    input_ = &input;
    engine.use_archive(archive_);
    const Checkpoint& last = writer_.ledger().checkpoint();
    input.survey().assume_seen(last.fields_seen);
    input.survey().restore_absences(last.absences);
    // A live job never finishes its input, so restarting it is enough to clear the obstacle.
    for (const std::string& problem : problems_) {
      if (problem.starts_with(kStoppedAt) && !input.is_live()) obstacle_ = problem;
    }
    // If no event has been counted yet, the last run may just have had a wrong flag.
    if (Activity::of(engine.counters()).events > 0) record_reading_change();
    for (SettingsRecord& change : changes_) {
      change.changed_at = job_.engine.replays ? engine.sequencer().clock() : wall_clock();
      change.watermark = engine.watermark().time;
    }
    if (!job_.rows_to.empty()) follower_ = make_row_follower(job_, console_);
  }

  Output& open_side_file(const std::string& path) override {
    if (path == "-") return console_;
    return side_files_.emplace_back(path, writer_.ledger()).out();
  }

  void add_rows(const RowBuffer& rows) override {
    rows.for_each([&](const Row& row) { writer_.add(row); });
  }

  void add_late_event(const JudgedEvent& event) override {
    const auto& [batch, row, side, verdict, watermark, amount, source, line] = event;
    // In a join, the fields that an event carries follow its id.
    const std::string_view id = batch.keys[*job_.engine.id_column][row].text();
    writer_.add(LateEvent{.id = id.substr(0, id.find(Key::kSeparator)),
                          .group = batch.keys[0][row].text(),
                          .event_time = batch.event_time[row],
                          .ingest_time = batch.ingest_time[row],
                          .watermark = watermark.time,
                          .amount = batch.numbers[0][row],
                          .source = source,
                          .line = line,
                          .is_dropped = verdict.is_dropped});
  }

  void add_bad_record(const Batch& batch, const BadRecord& bad) override {
    writer_.add(KeptBadRecord{std::string(batch.source), batch.line_of(bad.record), bad.problem,
                              batch.text_alone(bad.record)});
  }

  void note_lateness_restored(Duration lateness, Time at) override {
    settings_.lateness = lateness;
    settings_.until.reset();
    changes_.push_back(
        {settings_, "the temporary lateness ran out", at, engine_->watermark().time});
  }

  void tell_findings(const Notify& notify) override {
    if (!untold_.empty()) notify(std::exchange(untold_, {}));
    const std::string fault = follower_ ? follower_->current_fault() : "";
    if (std::exchange(is_output_down_, !fault.empty()) == !fault.empty()) return;
    if (job_.observer != nullptr) job_.observer->on_output_state(fault.empty());
    notify(fault.empty() ? "rows are being published again" : fault);
  }

  void keep_up() override {
    // The first commit records the settings and the files' lengths before anything is added to
    // them.
    if (!has_committed_) {
      commit(false);
      writer_.wait();
    } else if (is_commit_due() && input_->save_positions()) {
      commit(false);
    }
  }

  void hold(const std::string& doubt) override {
    // A finite job's doubts are settled by the end of its input, and most others within a second.
    if (input_->is_live() && steady_clock() - last_commit_ >= 2 * kSecond)
      report("nothing is being committed: " + doubt);
  }

  void set_obstacle(const std::string& cause) override {
    obstacle_ = cause.empty() ? "" : std::string(kStoppedAt) + cause;
  }

  void abandon() override {
    report(std::nullopt);
    writer_.wait();
  }

  void secure() override {
    if (engine_->records_read() > read_at_commit_ && input_->save_positions()) commit(false);
  }

  void finish() override {
    if (!input_->save_positions()) {
      abandon();
      return;
    }
    commit(!follower_);
    // What the follower sends after one commit is recorded by the next.
    if (follower_) {
      writer_.wait();
      follower_->wait_until_sent(writer_.last_sequence());
      commit(true);
    }
    writer_.wait();
  }

 private:
  // Changing how events are read needs --reason. A producer may really have renamed a field, but a
  // forgotten flag would seal windows by the wrong times.
  void record_reading_change() {
    const std::string change = describe_reading_change(writer_.ledger().plan(), job_.plan);
    if (change.empty()) return;
    if (options_.reason.empty()) {
      throw Error(ErrorKind::usage,
                  "this run would change how " + options_.path + " reads events, " + change +
                      "; give the same flags as before, or --reason TEXT if the input has changed");
    }
    if (changes_.empty()) changes_.push_back({settings_, options_.reason});
    changes_.back().reason += " (" + change + ")";
    untold_ = "the ledger records a change in how events are read, " + change;
  }

  [[nodiscard]] std::vector<std::string> present_problems() const {
    std::vector<std::string> problems = input_->held_back();
    std::ranges::move(input_->survey().vanished_fields(), std::back_inserter(problems));
    if (std::string fault = follower_ ? follower_->current_fault() : ""; !fault.empty())
      problems.push_back(std::move(fault));
    if (!obstacle_.empty()) problems.push_back(obstacle_);
    return problems;
  }

  void report(const std::optional<std::string>& doubt) {
    problems_ = present_problems();
    if (doubt) problems_.push_back(*doubt);
    writer_.report(problems_);
    last_commit_ = steady_clock();
  }

  bool have_problems_changed() {
    constexpr Duration kBetweenLooks = 200 * kMillisecond;
    if (steady_clock() - last_look_ < kBetweenLooks) return false;
    last_look_ = steady_clock();
    return present_problems() != problems_;
  }

  bool is_commit_due() {
    constexpr Duration kHeartbeat = 5 * kSecond;
    const Duration elapsed = steady_clock() - last_commit_;
    if (engine_->recent_bytes().sealed > sealed_bytes_at_commit_ + options_.cache_bytes / 2)
      return true;
    if (!input_->is_live()) return elapsed >= options_.commit_interval;
    // Group commit: commit rows whenever the writer is idle, so a busy stream shares each fsync.
    if (writer_.last_sequence() > sequence_at_commit_ && writer_.is_idle()) return true;
    if (have_problems_changed()) return true;
    const bool has_news = engine_->records_read() > read_at_commit_ || history_.has_changes();
    return elapsed >= (has_news ? kSecond : kHeartbeat);
  }

  void commit(bool has_stopped) {
    // The first commit comes before any reading, so the last run's problems still stand.
    if (has_committed_) problems_ = present_problems();
    Commit commit{.state = engine_->save(),
                  .checkpoint = {.replays = job_.engine.replays,
                                 .is_live = input_->is_live(),
                                 .has_stopped = has_stopped,
                                 .fields_seen = input_->survey().fields_seen(),
                                 .join_sources = join_sources_,
                                 .problems = problems_,
                                 .absences = input_->survey().save_absences()},
                  .sources = history_.take_changes(),
                  .settings = std::exchange(changes_, {}),
                  .clock = engine_->sequencer().clock(),
                  .activity = Activity::of(engine_->counters())};
    if (!has_committed_) commit.plan = job_.plan;
    for (TrackedFile& file : side_files_) commit.outputs.push_back(file.make_durable(0).saved());
    if (job_.rows_to != "-") console_.flush();  // It may be a side file.
    if (follower_) {
      writer_.wait();
      if (const auto position = follower_->position()) commit.outputs.push_back(*position);
    }
    writer_.commit(std::move(commit), [this, start = steady_clock()] {
      if (job_.observer != nullptr) job_.observer->on_commit(steady_clock() - start);
      if (follower_) follower_->catch_up();
    });

    engine_->shrink_sealed_to(options_.cache_bytes, 1);
    sealed_bytes_at_commit_ = engine_->recent_bytes().sealed;
    sequence_at_commit_ = writer_.last_sequence();
    read_at_commit_ = engine_->records_read();
    last_commit_ = steady_clock();
    has_committed_ = true;
  }

  const StreamJob& job_;
  const LedgerOptions& options_;
  std::vector<std::string> join_sources_ = join_sources_of(job_);
  Output& console_;
  std::unique_ptr<RowFollower> follower_;  // Must outlive `writer_`, whose thread uses it.
  LedgerWriter writer_;
  SharedArchive archive_{writer_.ledger().archive()};
  SourceHistory history_;
  std::vector<std::string> problems_;  // As last committed.
  std::deque<TrackedFile> side_files_;
  Engine* engine_ = nullptr;
  Input* input_ = nullptr;
  Settings settings_;
  std::vector<SettingsRecord> changes_;
  std::string untold_;
  std::string obstacle_;

  bool is_output_down_ = false;
  bool has_committed_ = false;
  Duration last_commit_ = 0;
  Duration last_look_ = 0;
  int64_t sequence_at_commit_ = 0;
  int64_t read_at_commit_ = 0;
  size_t sealed_bytes_at_commit_ = 0;
};

}  // namespace

std::unique_ptr<Store> make_ledger_store(const StreamJob& job, Output& console) {
  return std::make_unique<LedgerStore>(job, console);
}

}  // namespace wmark
