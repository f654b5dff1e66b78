#include "job/recount.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "input/paths.hpp"
#include "job/audit_job.hpp"

namespace wmark {
namespace {

// Says of an event whether the job cannot have read it, nor therefore what follows it in its file.
class NewerThanJob {
 public:
  NewerThanJob(const Ledger& ledger, Time newest, Time range_end)
      : threshold_(std::max(newest, range_end - 1)),
        max_future_(ledger.engine_spec().watermark.max_future) {}

  bool operator()(const Batch& batch, size_t row) const {
    return batch.event_time[row] > threshold_ && !is_from_future(batch, row, now_, max_future_);
  }

 private:
  Time threshold_;
  std::optional<Duration> max_future_;
  Time now_ = wall_clock();
};

// Records the file as read up to its first event that is newer than the job, or to its end.
void record_position(const std::string& path, const FileOptions& options,
                     const NewerThanJob& is_new, const Notify& notify) {
  Doorbell unused;
  FileReader reader(path, options, unused, [](const std::string&) {});
  // One that the job is partway through keeps its position.
  if (reader.is_resumed()) return;
  while (reader.advance() == FileReader::State::ready) {
    const Batch& batch = reader.current().batch;
    for (size_t row = 0; row < batch.size(); ++row) {
      if (!is_new(batch, row)) continue;
      reader.save_position(&batch.records[row]);
      notify(batch.place_of(batch.records[row]) +
             ": from here on the events are newer than any that the job has read, so they are left "
             "for `wm run`");
      return;
    }
  }
}

std::vector<SourcePosition> positions_after(const BackfillJob& job, const Ledger& ledger,
                                            Time newest, const Notify& notify) {
  SourceHistory history(ledger.sources());
  FileOptions options = job.input.files;
  options.history = &history;
  options.rotated = true;
  for (const std::string& path : expand_paths(job.input.sources, job.input.outputs)) {
    if (path != "-" && stamp_of(path).is_regular)
      record_position(path, options, {ledger, newest, job.range.to}, notify);
  }
  return history.take_changes();
}

}  // namespace

Recount recount_files(const BackfillJob& job, const Ledger& ledger, Time newest,
                      const Environment& environment) {
  Recount recount;
  DeafListener nobody;
  Engine engine({.shape = ledger.shape(), .watermark = {.advances_by_file = true}}, nobody);
  engine.start();
  const auto take = [&](const Events& events, std::span<const Watermark>) {
    const std::vector<Key>& ids = events.batch->keys[job.id_column];
    size_t first_inside = events.begin;
    for (size_t row = events.begin; row < events.end; ++row) {
      recount.ids.look_ahead(ids, row);
      const Time time = events.batch->event_time[row];
      if (time < job.range.from || time >= job.range.to) {
        engine.add({events.batch, std::exchange(first_inside, row + 1), row});
        continue;
      }
      recount.all_have_ids &= !ids[row].ends_in_null();
      if (!ids[row].ends_in_null()) recount.ids.find_or_add(ids[row], std::array{Decimal()});
      recount.digest += checksum(ids[row].text(), static_cast<uint64_t>(time));
      ++recount.events;
    }
    engine.add({events.batch, first_inside, events.end});
  };
  // Duplicates are left out first, since the original of one may lie outside the range.
  AuditJob reading{.input = job.input,
                   .bad_records = job.bad_records,
                   .watermark = ledger.engine_spec().watermark,
                   .dedupe = job.dedupe,
                   .memory_limit = ~size_t{0}};
  reading.watermark.idle_timeout.reset();
  SourceHistory given;  // So that a file and its copy count once.
  reading.input.checks_order = false;
  reading.input.files.history = &given;
  reading.input.files.rotated = true;
  recount.events_outside = run_audit(reading, take, environment).events - recount.events;

  engine.seal_through(2 * kTimeLimit);
  for (const SavedRows& saved : engine.save().sealed.merged) {
    auto& tables = saved.table.kind == TableId::Kind::window ? recount.windows : recount.sightings;
    tables.try_emplace(saved.table, saved.width).first->second.load(saved.rows);
  }
  recount.positions = positions_after(job, ledger, newest, environment.notify);
  return recount;
}

}  // namespace wmark
