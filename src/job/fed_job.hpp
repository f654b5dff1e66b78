#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "input/tables/table_source.hpp"
#include "job/job_engine.hpp"
#include "job/sequencer_feed.hpp"
#include "job/stream_job.hpp"

namespace wmark {

// `wm run` for a caller that supplies events one table at a time. The rows, written to `out`, equal
// those of one run over all the tables. As in `run`, --memory limits open state, and sealed windows
// and old ids spill to a temporary file.
class FedJob : private SequencerFeed, private EngineListener {
 public:
  FedJob(StreamJob job, Output& out, const Environment& environment);

  // If this throws, the events before the error have been counted, and the job can continue. The
  // exceptions are outgrowing the memory limit, and a sum that overflows partway through an update:
  // every later call then throws.
  void add(std::unique_ptr<TableSource> table);
  // Without this call, corrections wait for the next seal.
  void publish_corrections();
  void seal_through(Time time);
  void finish();  // Seals every open window.

  [[nodiscard]] Time watermark() { return engine_->watermark().time; }
  [[nodiscard]] const Counters& counters() { return engine_->counters(); }

 private:
  template <typename Change>
  void change_engine(Change change);
  void flush();

  void on_events(const Events& events, size_t side) override;
  void on_bad_record(const Batch& batch, const BadRecord& bad) override;
  void on_file_end() override;
  Sequencer& sequencer() override { return engine_->sequencer(); }
  void on_rows(const RowBuffer& rows) override { rows_->write_all(rows); }

  Output& out_;
  const Environment& environment_;
  StreamJob job_;
  std::unique_ptr<RowWriter> rows_;
  JobEngine engine_;
  UInt128 magnitude_ = 0;  // Upper bound on any sum so far, in multiples of 2^64 units.
  std::optional<Error> fault_;
  std::optional<BadRecords> bad_records_;
  std::vector<std::string> fields_seen_;
  std::set<std::string> told_;
};

}  // namespace wmark
