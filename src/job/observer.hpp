#pragma once

#include "engine/engine.hpp"
#include "input/input.hpp"
#include "ledger/ledger.hpp"

namespace wmark {

// Watches a running job. It is called on the job's own threads, so it must not wait for anything.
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
  // Between deliveries, and several times a second even when there are none.
  virtual void on_turn(Engine& engine, const Input& input) = 0;
  // On the ledger's thread.
  virtual void on_commit(Duration length) = 0;
};

}  // namespace wmark
