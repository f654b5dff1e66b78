#include "ledger/queries/status.hpp"

#include "engine/watermark_reason.hpp"
#include "input/kafka/positions.hpp"
#include "ledger/ledger_file.hpp"

namespace wmark {
Status read_status(const Ledger& ledger) {
  DeafListener nobody;
  Engine engine(ledger.engine_spec(), nobody, ledger.state(false));
  WatermarkTracker& tracker = engine.sequencer().tracker();
  const Checkpoint& checkpoint = ledger.checkpoint();
  Status status{.state = checkpoint.has_stopped ? Status::State::stopped : Status::State::died,
                .committed_at = checkpoint.committed_at,
                .clock = checkpoint.replays ? engine.sequencer().clock() : wall_clock(),
                .watermark = tracker.watermark().time,
                .newest = tracker.newest(),
                .counters = engine.counters(),
                .partitions = tracker.partitions(),
                .silence_clock = tracker.clock(),
                .reason = explain_watermark(engine),
                .settings = ledger.settings(),
                .problems = checkpoint.problems};
  if (WriterLock::is_held(ledger.database().path())) status.state = Status::State::running;
  for (Partition& partition : status.partitions) partition.name = partition_name(partition);
  if (const Partition* slowest = tracker.slowest()) status.held_by = partition_name(*slowest);
  const std::vector<SourcePosition> sources = ledger.sources();
  status.gaps = recorded_gaps(sources);
  if (status.state != Status::State::running) return status;
  for (const std::string& topic : unreachable_topics(sources)) {
    status.problems.push_back("the topic " + topic + " cannot be reached");
    status.reason = status.problems.back() + ", and the watermark waits for it";
  }
  return status;
}

}  // namespace wmark
