#include "ledger/queries/status.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "input/kafka/positions.hpp"
#include "ledger/ledger_file.hpp"

namespace wmark {
namespace {

std::string explain_quiet(const WatermarkTracker& tracker) {
  const Duration silence = floor_to(tracker.silence(), kSecond);
  if (silence <= 0) return "";
  const std::string quiet = "; nothing has come for " + format_duration(silence);
  const std::optional<Duration> timeout = tracker.spec().idle_timeout;
  if (!timeout) return quiet + ", and without --idle-timeout only an event moves it";
  return silence < *timeout ? quiet + ", and silence moves it after " + format_duration(*timeout)
                            : quiet;
}

}  // namespace

std::string partition_name(const Partition& partition) {
  return split_key(partition.name, 1)[0].value_or("null");
}

std::string explain_future(int64_t events_in_a_row) {
  return fmt::format(
      "the last {} came from the future and did not move the watermark, which keeps "
      "windows open; check the sender's clock, the time zone and --max-future",
      count_of(events_in_a_row, "event"));
}

std::string explain_watermark(Engine& engine, const JobShape& shape) {
  WatermarkTracker& tracker = engine.tracker();
  const Zone zone = shape.zone();
  const Time watermark = tracker.watermark().time;
  const std::string held_at = watermark == kNoTime ? "" : " at " + zone.rfc3339(watermark);
  const Partition* slowest = tracker.slowest();
  if (slowest != nullptr && (slowest->newest < tracker.newest() || slowest->newest == kNoTime)) {
    const Duration silence = floor_to(tracker.clock() - slowest->last_heard, kSecond);
    std::string state = "has had no event from the present";
    if (slowest->newest != kNoTime)
      state = "is " + format_duration(tracker.newest() - slowest->newest) + " behind the newest";
    if (slowest->newest == kNoTime && engine.counters().future == 0) state = "has not spoken";
    if (silence > 0 && slowest->newest != kNoTime)
      state = "has been silent for " + format_duration(silence);
    return fmt::format("partition {} {} and holds the watermark{}",
                       printable(partition_name(*slowest)), state, held_at);
  }
  if (const int64_t future = engine.counters().future_in_a_row; future > 0)
    return explain_future(future);
  if (watermark == kNoTime)
    return tracker.newest() == kNoTime ? "no event has come yet" : "no file has ended yet";
  const Time plain =
      tracker.newest() == kNoTime ? kNoTime : tracker.newest() - tracker.spec().lateness;
  if (watermark > plain)
    return "the watermark is ahead of the events, moved by silence, a command or an earlier "
           "lateness";
  return "the watermark follows the newest event, less the lateness of " +
         format_duration(tracker.spec().lateness) + explain_quiet(tracker);
}

Status read_status(const Ledger& ledger) {
  DeafListener nobody;
  Engine engine(ledger.engine_spec(), nobody, ledger.state(false));
  WatermarkTracker& tracker = engine.tracker();
  const Checkpoint& checkpoint = ledger.checkpoint();
  Status status{.state = checkpoint.has_stopped ? Status::State::stopped : Status::State::died,
                .committed_at = checkpoint.committed_at,
                .clock = checkpoint.replays ? engine.context().clock : wall_clock(),
                .watermark = tracker.watermark().time,
                .newest = tracker.newest(),
                .counters = engine.counters(),
                .partitions = tracker.partitions(),
                .silence_clock = tracker.clock(),
                .reason = explain_watermark(engine, ledger.shape()),
                .settings = ledger.settings()};
  if (WriterLock::is_held(ledger.database().path())) status.state = Status::State::running;
  for (Partition& partition : status.partitions) partition.name = partition_name(partition);
  if (const Partition* slowest = tracker.slowest()) status.held_by = partition_name(*slowest);
  const std::vector<SourcePosition> sources = ledger.sources();
  status.gaps = recorded_gaps(sources);
  if (status.state != Status::State::running) return status;
  for (const std::string& topic : unreachable_topics(sources)) {
    status.outages.push_back("the topic " + topic + " cannot be reached");
    status.reason = status.outages.back() + ", and the watermark waits for it";
  }
  return status;
}

}  // namespace wmark
