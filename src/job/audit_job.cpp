#include "job/audit_job.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "engine/watermark_reason.hpp"
#include "job/progress.hpp"
#include "job/sealed_spill.hpp"
#include "job/sequencer_feed.hpp"

namespace wmark {
namespace {

// Passes an input through a sequencer to an audit, with no operator and no rows.
class AuditListener : public SequencerFeed, private SequenceListener {
 public:
  AuditListener(const AuditJob& job, const AuditConsumer& consumer, BadRecords& bad_records)
      : SequencerFeed(job.ends_partitions),
        job_(job),
        consumer_(consumer),
        bad_records_(bad_records),
        sequencer_({.watermark = job.watermark,
                    .replays = job.watermark.idle_timeout.has_value(),
                    .dedupe = {job.dedupe}},
                   *this) {
    if (SerialReader saved(job.saved_tracker); !saved.done()) sequencer_.tracker().restore(saved);
    sequencer_.old_ids().use_spill(
        std::make_unique<SealedSpill>(SealedSpill::limit_for(job.memory_limit)));
    read_wall_clock();
    sequencer_.start();
  }

  void read_wall_clock() { sequencer_.set_wall_clock(now_ = wall_clock()); }

  [[nodiscard]] StreamFacts facts() {
    const Counters& counters = sequencer_.counters();
    StreamFacts facts;
    facts.events = counters.on_time;
    facts.out_of_order = sequencer_.out_of_order();
    facts.advances = sequencer_.advances();
    facts.future = counters.future;
    facts.duplicates = counters.duplicates;
    facts.bad = bad_records_.count();
    facts.newest = sequencer_.tracker().newest();
    facts.final_watermark = sequencer_.watermark().time;
    return facts;
  }

  [[nodiscard]] const std::string& first_from_future() const { return first_from_future_; }

 private:
  Sequencer& sequencer() override { return sequencer_; }

  void on_events(const Events& events, size_t side) override {
    sequencer_.add(events, side);
    const size_t ids = sequencer_.id_bytes();
    const WatermarkTracker& tracker = sequencer_.tracker();
    if (ids + tracker.bytes() <= job_.memory_limit) return;
    throw Error(ErrorKind::failure,
                ids > tracker.bytes()
                    ? "the values that --dedupe remembers outgrew --memory; shorten --dedupe-within"
                    : "the partitions outgrew --memory: " + explain_partition_memory(tracker));
  }

  void on_bad_record(const Batch& batch, const BadRecord& bad) override {
    bad_records_.take(batch, bad);
  }

  void on_sequenced(const Events& events, std::span<const Watermark> watermarks,
                    size_t /*side*/) override {
    consumer_(events, watermarks);
  }

  void on_leap(const Batch& batch, size_t row, Duration lead) override {
    if (!first_from_future_.empty()) return;
    first_from_future_ = fmt::format(
        "{}: an event {} ahead of {} moved the watermark; --max-future 5m would keep it from that",
        batch.place_of(batch.records[row]), format_duration(floor_to(lead, kSecond)),
        batch.ingest_time[row] != kNoTime && batch.ingest_time[row] < now_ ? "its ingest time"
                                                                           : "the clock");
  }

  Time first_changeable(Watermark watermark) override { return job_.first_changeable(watermark); }

  const AuditJob& job_;
  const AuditConsumer& consumer_;
  BadRecords& bad_records_;
  Sequencer sequencer_;
  Time now_ = 0;
  std::string first_from_future_;
};

}  // namespace

StreamFacts run_audit(const AuditJob& job, const AuditConsumer& consumer,
                      const Environment& environment) {
  Input input(job.input, environment.notify);
  input.survey().assume_seen(job.fields_seen);
  std::optional<Output> bad_out;
  if (!job.bad_records.out_path.empty()) bad_out.emplace(job.bad_records.out_path);
  BadRecords bad_records(job.bad_records.skips);
  if (bad_out) bad_records.keep_in(*bad_out, job.bad_records.out_path, job.input.files.read);
  AuditListener listener(job, consumer, bad_records);

  const std::string& disorder = input.survey().disorder();
  for (Progress progress(environment); input.pump(listener, 100 * kMillisecond);) {
    environment.throw_if_stopped();
    if (job.refuses_disorder && !disorder.empty()) break;
    progress.update(listener.facts().events, input);
    listener.read_wall_clock();
  }
  if (job.refuses_disorder && !disorder.empty()) throw Error(ErrorKind::bad_data, disorder);
  if (bad_out) bad_out->flush();
  input.survey().check_fields();

  bad_records.report(environment.notify);
  if (job.dedupe)
    environment.notify("left out " + count_of(listener.facts().duplicates, "duplicate"));
  if (!disorder.empty()) environment.notify(disorder);
  if (job.warns_of_future && !job.watermark.max_future && !listener.first_from_future().empty()) {
    environment.notify(listener.first_from_future());
  }
  return listener.facts();
}

}  // namespace wmark
