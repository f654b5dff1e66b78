#include "engine/watermark_reason.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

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

std::string state_of(const Partition& slowest, const WatermarkTracker& tracker,
                     const Counters& counters) {
  if (slowest.newest == kNoTime) {
    return counters.future == 0 ? "has not spoken" : "has had no event from the present";
  }
  const Duration silence = floor_to(tracker.clock() - slowest.last_heard, kSecond);
  if (silence > 0) return "has been silent for " + format_duration(silence);
  return "is " + format_duration(tracker.newest() - slowest.newest) + " behind the newest";
}

bool is_watermark_held(Engine& engine) {
  WatermarkTracker& tracker = engine.sequencer().tracker();
  const Partition* slowest = tracker.slowest();
  if (engine.counters().future_in_a_row > 0) return true;
  return slowest != nullptr &&
         (slowest->newest == kNoTime ||
          tracker.newest() - slowest->newest > std::max(engine.spec().shape.windows.size, kMinute));
}

}  // namespace

std::string explain_partition_memory(const WatermarkTracker& tracker) {
  return "there are " + count_of(std::ssize(tracker.partitions()), "partition") +
         "; give --partition-by a field that has few values";
}

std::string explain_memory(Engine& engine) {
  if (engine.sequencer().tracker().bytes() > engine.open_bytes() / 2)
    return explain_partition_memory(engine.sequencer().tracker());
  if (is_watermark_held(engine)) return explain_watermark(engine);
  return engine.spec().dedupe || engine.spec().right_dedupe
             ? "there are too many groups or values, or too many ids; --dedupe-within limits those"
             : "there are too many groups or distinct values for them";
}

std::string explain_future(int64_t events_in_a_row) {
  return fmt::format(
      "the last {} came from the future and did not move the watermark, which keeps "
      "windows open; check the sender's clock, the time zone and --max-future",
      count_of(events_in_a_row, "event"));
}

std::string explain_watermark(Engine& engine) {
  WatermarkTracker& tracker = engine.sequencer().tracker();
  const Zone zone = engine.spec().shape.zone();
  const Time watermark = tracker.watermark().time;
  const std::string held_at = watermark == kNoTime ? "" : " at " + zone.rfc3339(watermark);
  const Partition* slowest = tracker.slowest();
  if (slowest != nullptr && (slowest->newest < tracker.newest() || slowest->newest == kNoTime)) {
    return fmt::format("partition {} {} and holds the watermark{}",
                       printable(partition_name(*slowest)),
                       state_of(*slowest, tracker, engine.counters()), held_at);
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

}  // namespace wmark
