#include "monitor/monitor.hpp"

#include <mutex>

namespace wmark {

// The state shared between the job's threads and the server's.
class Monitor::Board {
 public:
  explicit Board(std::function<std::string()> make_page) : make_page_(std::move(make_page)) {}

  void post(Readings readings) {
    const std::scoped_lock lock(mutex_);
    readings_ = std::move(readings);
  }

  void post_commit(Duration length) {
    const std::scoped_lock lock(mutex_);
    commits_.last_at = wall_clock();
    commits_.lengths.add(length);
  }

  WebPage metrics() {
    const auto [readings, commits] = copy();
    // Reporting zeros now would make the counters restored from the ledger look like a spike.
    if (readings.taken_at == kNoTime) return {.status = 503, .body = "starting\n"};
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics_text(readings, commits)};
  }

  WebPage health() {
    const Readings readings = copy().first;
    const auto unwell = [](const char* why) { return WebPage{.status = 503, .body = why}; };
    if (readings.taken_at == kNoTime) return unwell("starting\n");
    if (steady_clock() - readings.taken_at > kMinute)
      return unwell("the job has waited for its output or its disk for over a minute\n");
    if (!readings.is_source_reachable) return unwell("a topic cannot be reached\n");
    return {.body = "ok\n"};
  }

  // Cached for ten times the rendering time, so pages cost at most a tenth of a core.
  WebPage page() {
    if (!make_page_) return {.status = 404, .body = "the report needs --ledger; see /metrics\n"};
    const std::scoped_lock lock(page_mutex_);
    if (const Duration start = steady_clock(); start >= page_expires_at_) {
      page_ = make_page_();
      page_expires_at_ = start + std::max(kSecond, 10 * (steady_clock() - start));
    }
    return {.type = "text/html; charset=utf-8", .body = page_};
  }

 private:
  std::pair<Readings, CommitReadings> copy() {
    const std::scoped_lock lock(mutex_);
    return {readings_, commits_};
  }

  std::mutex mutex_;
  Readings readings_;
  CommitReadings commits_;

  std::mutex page_mutex_;
  std::function<std::string()> make_page_;
  std::string page_;
  Duration page_expires_at_ = kNoTime;
};

Monitor::Monitor(const ListenAddress& address, std::function<std::string()> make_page)
    : board_(std::make_shared<Board>(std::move(make_page))),
      server_(address, {{"/", [board = board_] { return board->page(); }},
                        {"/metrics", [board = board_] { return board->metrics(); }},
                        {"/healthz", [board = board_] { return board->health(); }}}) {}

void Monitor::on_resume(const Ledger& ledger) {
  readings_.seals = ledger.count_rows(RowKind::seal, Cause::none);
  for (const Cause cause : {Cause::late, Cause::backfill}) {
    readings_.corrections_by_cause[static_cast<size_t>(cause)] =
        ledger.count_rows(RowKind::correction, cause);
  }
}

void Monitor::on_events(const Events& events) {
  if (now_ == kNoTime) now_ = wall_clock();
  const Batch& batch = *events.batch;
  for (size_t row = events.begin; row < events.end; ++row) {
    const Time ingest = batch.ingest_time[row];
    readings_.delivery_lag.add((ingest != kNoTime ? ingest : now_) - batch.event_time[row]);
    if (ingest != kNoTime && !replays_) readings_.processing_delay.add(now_ - ingest);
  }
}

void Monitor::on_row(const Row& row) {
  if (row.kind == RowKind::seal) ++readings_.seals;
  if (row.kind == RowKind::correction)
    ++readings_.corrections_by_cause[static_cast<size_t>(row.cause)];
}

void Monitor::on_turn(Engine& engine, const Input& input) {
  constexpr Duration kBetweenReadings = 250 * kMillisecond;
  now_ = kNoTime;
  const Duration moment = steady_clock();
  if (readings_.taken_at > moment - kBetweenReadings) return;
  const WatermarkTracker& tracker = engine.sequencer().tracker();
  replays_ = engine.spec().replays;
  readings_.taken_at = moment;
  readings_.replay_clock = replays_ ? engine.sequencer().clock() : kNoTime;
  readings_.watermark = tracker.watermark().time;
  readings_.lateness = tracker.spec().lateness;
  readings_.lateness_until = engine.sequencer().spec().expiry.at;
  readings_.counters = engine.counters();
  readings_.open_windows = engine.open_windows();
  readings_.open_bytes = engine.open_bytes();

  readings_.silence_clock = tracker.clock();
  readings_.partitions.clear();
  readings_.partitions_by_state = {};
  for (const Partition& partition : tracker.partitions()) {
    ++readings_.partitions_by_state[static_cast<size_t>(partition.state)];
    if (readings_.partitions.size() < kMostLabelledPartitions)
      readings_.partitions.push_back(partition);
  }
  readings_.is_source_reachable = input.is_reachable();
  readings_.held_back_files = input.held_back().size();
  readings_.backlogs = input.backlogs();
  readings_.total_backlog = 0;
  for (const Backlog& backlog : readings_.backlogs) readings_.total_backlog += backlog.offsets;
  readings_.backlogs.resize(std::min(readings_.backlogs.size(), kMostLabelledPartitions));
  board_->post(readings_);
}

void Monitor::on_commit(Duration length) { board_->post_commit(length); }

}  // namespace wmark
