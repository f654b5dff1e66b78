#pragma once

#include <memory>
#include <string>

#include "engine/engine.hpp"
#include "job/stream_job.hpp"

namespace wmark {

// Where a job's rows and state go: straight out, or through a ledger.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // These come first, in this order. Nothing is written before `begin`.
  virtual void resume(EngineSpec& /*spec*/, SavedState& /*state*/, InputOptions& /*input*/) {}
  virtual void begin(Engine& engine, Input& input) = 0;
  // For records that are copied out. It lives as long as the store.
  virtual Output& open_side_file(const std::string& path) = 0;

  virtual void add_rows(const RowBuffer& rows) = 0;
  virtual void add_late_event(const JudgedEvent& /*event*/) {}
  virtual void add_bad_record(const Batch& /*batch*/, const BadRecord& /*bad*/) {}
  virtual void note_lateness_restored(Duration /*lateness*/, Time /*at*/) {}

  virtual void tell_findings(const Notify& /*notify*/) {}

  // Called often, whenever the engine's state matches the input's position. May commit.
  virtual void keep_up() = 0;
  // Called instead of `keep_up` while the added data may be wrong and must not be committed.
  // `doubt` is a sentence for whoever runs the job.
  virtual void hold(const std::string& doubt) = 0;
  // Records why the job cannot continue, or "" once it has finished its input.
  virtual void set_obstacle(const std::string& /*cause*/) {}
  // Called instead of `finish` if the job ends with data that must not be committed.
  virtual void abandon() {}
  // Called before doubtful data is added. Starts committing the earlier data, and does not wait.
  virtual void secure() {}
  // Makes everything added so far durable.
  virtual void finish() = 0;
};

[[nodiscard]] std::unique_ptr<Store> make_direct_store(const StreamJob& job, Output& console);
[[nodiscard]] std::unique_ptr<Store> make_ledger_store(const StreamJob& job, Output& console);

}  // namespace wmark
