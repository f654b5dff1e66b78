#include <algorithm>

#include "audit/cohorts.hpp"
#include "spread/piece_job.hpp"

namespace wmark {
namespace {

// Summarizes a piece as a few (partition, time) steps that leave any WatermarkTracker in the same
// state as the piece's events would. Until a new partition appears, only each partition's newest
// time matters. A new partition may hold the watermark back, so the others' progress is written
// first.
class Outliner : public InputListener {
 public:
  explicit Outliner(const AuditJob& job)
      : column_(job.watermark.partition_column),
        max_future_(job.watermark.max_future),
        bad_records_(job.bad_records.skips) {}

  void on_events(const Events& events, size_t /*side*/) override {
    const Batch& batch = *events.batch;
    const Time now = wall_clock();
    for (size_t row = events.begin; row < events.end; ++row) {
      const Time time =
          is_from_future(batch, row, now, max_future_) ? kNoTime : batch.event_time[row];
      const size_t known = partitions_.entries().size();
      const uint32_t number =
          column_ || known == 0 ? partitions_.number_of(column_ ? batch.keys[*column_][row] : Key())
                                : 0;
      if (number == known) write_steps();
      Step& step = partitions_[number];
      if (number == known || time > step.newest) {
        step.newest = time;
        if (!std::exchange(step.is_unwritten, true)) unwritten_.push_back(number);
      }
      if (number == known) write_steps();
      if (first_ingest_ == kNoTime) first_ingest_ = batch.ingest_time[row];
      last_ingest_ = std::max(last_ingest_, batch.ingest_time[row]);
    }
    events_ += static_cast<int64_t>(events.size());
  }

  void on_bad_record(const Batch& batch, const BadRecord& bad) override {
    bad_records_.take(batch, bad);
  }

  void save(SerialWriter& out) {
    write_steps();
    for (const int64_t number : {events_, first_ingest_, last_ingest_}) out.integer(number);
    out.text(steps_);
  }

 private:
  struct Step {
    Time newest = kNoTime;
    bool is_unwritten = false;
  };

  void write_steps() {
    SerialWriter out(steps_);
    for (const uint32_t number : std::exchange(unwritten_, {})) {
      auto& [name, step] = partitions_.entries()[number];
      out.text(name);
      out.integer(step.newest);
      step.is_unwritten = false;
    }
  }

  std::optional<size_t> column_;
  std::optional<Duration> max_future_;
  BadRecords bad_records_;
  Cohorts<Step> partitions_;
  std::vector<uint32_t> unwritten_;
  std::string steps_;
  int64_t events_ = 0;
  Time first_ingest_ = kNoTime;
  Time last_ingest_ = kNoTime;
};

void take_steps(std::string_view steps, WatermarkTracker& tracker) {
  Batch step{.event_time = {kNoTime}};
  step.keys.resize(tracker.spec().partition_column.value_or(0) + 1);
  for (SerialReader in(steps); !in.done();) {
    step.keys.back() = {Key(in.text())};
    step.event_time[0] = in.integer();
    tracker.observe(step, 0, 0);
  }
}

}  // namespace

std::string outline_piece(const AuditJob& job, const Environment& environment) {
  Input input(job.input, environment.notify);
  Outliner outliner(job);
  while (input.pump(outliner, 100 * kMillisecond)) {
    environment.throw_if_stopped();
  }
  std::string outline;
  SerialWriter out(outline);
  out.text(job.input.sources[0].name);
  outliner.save(out);
  for (const std::string& field : input.survey().fields_seen()) out.text(field);
  return outline;
}

std::vector<std::string> starts_of_pieces(AuditJob job, const std::vector<std::string>& outlines,
                                          const Notify& notify) {
  job.watermark.max_future.reset();  // The Outliner has already applied it.
  WatermarkTracker tracker(job.watermark);
  for (const std::string& name : job.watermark.known_partitions) tracker.expect(name);
  Survey survey(job.input.files.read.projection, notify);
  Time newest_ingest = kNoTime;

  std::vector<std::string> starts;
  for (const std::string& outline : outlines) {
    SerialReader in(outline);
    Batch ends{.event_time = {0, 0}, .source = in.text(), .records = {{}, {}}};
    std::string saved_tracker;
    SerialWriter tracker_out(saved_tracker);
    tracker.save(tracker_out);
    SerialWriter out(starts.emplace_back());
    out.integer(in.integer());
    out.integer(tracker.newest());
    out.text(saved_tracker);

    ends.ingest_time = {in.integer(), in.integer()};
    if (job.input.checks_order) survey.note_order(ends, newest_ingest);
    take_steps(in.text(), tracker);
    while (!in.done()) survey.assume_seen({std::string(in.text())});
  }
  if (!survey.disorder().empty()) {
    if (job.refuses_disorder) throw Error(ErrorKind::bad_data, survey.disorder());
    notify(survey.disorder());
  }
  const std::vector<std::string> fields = survey.fields_seen();
  for (std::string& start : starts) {
    for (const std::string& field : fields) SerialWriter(start).text(field);
  }
  return starts;
}

}  // namespace wmark
