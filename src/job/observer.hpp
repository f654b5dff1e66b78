#pragma once

#include "engine/engine.hpp"
#include "input/input.hpp"
#include "ledger/ledger.hpp"

namespace wmark {

// Observes a running job. The methods run on the job's own threads, so they must not block.
class JobObserver {
 public:
  JobObserver() = default;
  JobObserver(const JobObserver&) = delete;
  JobObserver& operator=(const JobObserver&) = delete;
  virtual ~JobObserver() = default;

  virtual void on_resume(const Ledger& ledger) = 0;
  virtual void on_events(const Events& events) = 0;
  virtual void on_row(const Row& row) = 0;
  virtual void on_output_state(bool is_up) = 0;
  // Called between batches, and several times a second when there is no input.
  virtual void on_turn(Engine& engine, const Input& input) = 0;
  // Called on the ledger's writer thread.
  virtual void on_commit(Duration length) = 0;
};

}  // namespace wmark
