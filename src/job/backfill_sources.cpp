#include "job/backfill_sources.hpp"

#include <algorithm>

#include "input/paths.hpp"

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

}  // namespace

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

}  // namespace wmark
