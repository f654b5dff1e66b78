#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "ledger/job_record.hpp"
#include "ledger/page_archive.hpp"
#include "ledger/records.hpp"
#include "ledger/sqlite.hpp"

namespace wmark {

// Picks the windows that lie within [from, to), or for cumulative windows, the steps that end
// there.
struct TimeRange {
  Time from = kNoTime;
  Time to = kNever;
};

// Reads a ledger, on one thread at a time.
class Ledger {
 public:
  enum class View {
    snapshot,  // Everything is read as of one commit, even while a job goes on writing.
    moving,    // Each query sees the last commit.
  };

  explicit Ledger(const std::string& path, View view = View::snapshot);

  [[nodiscard]] const Database& database() const { return database_; }
  [[nodiscard]] const JobShape& shape() const { return shape_; }
  // The plan and the checkpoint as of when the ledger was opened.
  [[nodiscard]] const Plan& plan() const { return job_.plan; }
  [[nodiscard]] const Checkpoint& checkpoint() const { return job_.checkpoint; }
  [[nodiscard]] Archive& archive() { return archive_; }

  [[nodiscard]] std::vector<SettingsRecord> settings() const;
  [[nodiscard]] std::vector<BackfillRecord> backfills() const;
  [[nodiscard]] std::vector<SourcePosition> sources() const;
  [[nodiscard]] std::vector<OutputPosition> outputs() const;

  // The job as it last ran, for an engine that is given no more events.
  [[nodiscard]] EngineSpec engine_spec() const;
  // Without its tables the state still gives the watermark, the partitions and the counters.
  [[nodiscard]] SavedState state(bool with_tables = true) const;

  // The counters at the last commit before the minute that contains `time`.
  [[nodiscard]] Activity activity_as_of(Time time) const;
  [[nodiscard]] int64_t last_sequence_as_of(Time time) const;

  // Windows come in order of their ends, and each one's publications oldest first.
  void for_each_window(TimeRange range,
                       const std::function<void(std::span<const Publication>)>& visit) const;
  // In publishing order.
  void for_each_publication_after(int64_t sequence,
                                  const std::function<void(const Publication&)>& visit) const;
  // The publications that contain any row numbered `first` to `last`, in publishing order.
  [[nodiscard]] std::vector<Publication> publications_holding(int64_t first, int64_t last) const;
  [[nodiscard]] int64_t count_rows(RowKind kind, Cause cause) const;
  void for_each_row(const Publication& publication, const std::function<void(const Row&)>& visit);
  // Visits the late events whose event times are in `range`.
  void for_each_late_event(TimeRange range,
                           const std::function<void(const LateEvent&)>& visit) const;
  // Visits the late events that arrived after row `sequence` was published, in no particular order.
  void for_each_late_event_after(int64_t sequence,
                                 const std::function<void(const LateEvent&)>& visit) const;

 private:
  Database database_;
  JobRecord job_;
  JobShape shape_;
  PageArchive archive_;
  Statement facts_;
};

}  // namespace wmark
