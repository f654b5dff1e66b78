#include "job/audit_job.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "engine/watermark_reason.hpp"
#include "job/progress.hpp"
#include "job/sealed_spill.hpp"

namespace wmark {
namespace {

class AuditListener : public InputListener {
 public:
  AuditListener(const AuditJob& job, const AuditConsumer& consumer, BadRecords& bad_records)
      : consumer_(consumer),
        bad_records_(bad_records),
        tracker_(job.watermark),
        spill_(job.memory_limit),
        memory_limit_(job.memory_limit),
        ends_partitions_(job.ends_partitions) {
    if (SerialReader saved(job.saved_tracker); !saved.done()) tracker_.restore(saved);
    for (const std::string& name : job.watermark.known_partitions) tracker_.expect(name);
    if (job.dedupe) deduplicator_.emplace(*job.dedupe, old_ids_, job.first_changeable);
  }

  void on_events(const Events& events, size_t /*side*/) override {
    const Batch& batch = *events.batch;
    const bool replays = tracker_.spec().idle_timeout.has_value();
    const bool dedupes = deduplicator_.has_value();
    watermarks_.resize(std::max(watermarks_.size(), events.end));
    Watermark* const watermarks = watermarks_.data();
    int64_t out_of_order = 0;
    size_t begin = events.begin;
    const auto pass_on = [&](size_t end) {
      facts_.events += static_cast<int64_t>(end - begin);
      if (end > begin) consumer_({&batch, begin, end}, {watermarks + begin, watermarks + end});
      begin = end + 1;
    };
    size_t next_plain_try = replays ? events.end : events.begin;
    for (size_t row = events.begin, end = events.end; row < end; ++row) {
      if (row == next_plain_try) {
        const auto run = tracker_.observe_plain({&batch, row, end}, now_, kNever, watermarks + row,
                                                dedupes ? &*deduplicator_ : nullptr);
        out_of_order += run.out_of_order;
        facts_.advances += run.advances;
        row += run.events;
        if (row == end) break;
        next_plain_try = row + 16;
      }
      if (replays) replay_to(batch.ingest_time[row]);
      if (dedupes && deduplicator_->is_repeat(batch, row, tracker_.watermark())) {
        ++facts_.duplicates;
        pass_on(row);
        continue;
      }
      watermarks[row] = tracker_.watermark();
      const Time newest = tracker_.newest();
      out_of_order += batch.event_time[row] < newest ? 1 : 0;
      if (!tracker_.observe(batch, row, now_)) ++facts_.future;
      if (tracker_.newest() > newest) note_advance(batch, row);
    }
    facts_.out_of_order += out_of_order;
    pass_on(events.end);
    check_memory();
  }

  void on_bad_record(const Batch& batch, const BadRecord& bad) override {
    bad_records_.take(batch, bad);
  }
  void on_file_end() override { tracker_.end_file(); }
  void on_partition_known(const std::string& name) override { tracker_.expect(name); }
  void on_partition_finished(const std::string& name) override {
    if (ends_partitions_) tracker_.finish(name);
  }

  void read_wall_clock() { now_ = wall_clock(); }

  [[nodiscard]] StreamFacts facts() const {
    StreamFacts facts = facts_;
    facts.bad = bad_records_.count();
    facts.newest = tracker_.newest();
    facts.final_watermark = tracker_.watermark().time;
    return facts;
  }

  [[nodiscard]] const std::string& first_from_future() const { return first_from_future_; }

 private:
  void replay_to(Time ingest_time) {
    // A backfill's files need not have the ingest times that its job replayed.
    if (ingest_time == kNoTime || !tracker_.trusts_arrival(ingest_time, now_)) return;
    if (!std::exchange(replay_has_begun_, true)) tracker_.start_clock(ingest_time);
    tracker_.pass_time(ingest_time);
  }

  void check_memory() {
    spill_.make_room(old_ids_);
    const size_t ids = deduplicator_ ? deduplicator_->bytes() : 0;
    if (ids + tracker_.bytes() <= memory_limit_) return;
    throw Error(ErrorKind::failure,
                ids > tracker_.bytes()
                    ? "the values that --dedupe remembers outgrew --memory; shorten --dedupe-within"
                    : "the partitions outgrew --memory: " + explain_partition_memory(tracker_));
  }

  void note_advance(const Batch& batch, size_t row) {
    ++facts_.advances;
    const Duration ahead = lead_of(batch, row, now_);
    if (ahead <= kDefaultMaxFuture || !first_from_future_.empty()) return;
    first_from_future_ = fmt::format(
        "{}: an event {} ahead of {} moved the watermark; --max-future 5m would keep it from that",
        batch.place_of(batch.records[row]), format_duration(floor_to(ahead, kSecond)),
        batch.ingest_time[row] != kNoTime && batch.ingest_time[row] < now_ ? "its ingest time"
                                                                           : "the clock");
  }

  const AuditConsumer& consumer_;
  BadRecords& bad_records_;
  WatermarkTracker tracker_;
  SealedTables old_ids_;
  SealedSpill spill_;
  std::optional<Deduplicator> deduplicator_;
  size_t memory_limit_;
  bool ends_partitions_;
  std::vector<Watermark> watermarks_;
  StreamFacts facts_;
  Time now_ = wall_clock();
  bool replay_has_begun_ = false;
  std::string first_from_future_;
};

}  // namespace

StreamFacts run_audit(const AuditJob& job, const AuditConsumer& consumer,
                      const Environment& environment, const AuditTally& tally) {
  if (environment.divert_audit) return environment.divert_audit(job, consumer, tally);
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
