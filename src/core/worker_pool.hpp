#pragma once

#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "core/doorbell.hpp"

namespace wmark {

class PipelineCore;

// Worker threads shared by any number of OrderedPipelines. The threads start when a pipeline first
// has enough work, and serve the pipelines round-robin. All the pipelines must have the same
// consumer thread and be destroyed before the pool.
class WorkerPool {
 public:
  // `threads` counts the consumer, which works too when it would otherwise wait.
  explicit WorkerPool(size_t threads) : threads_(threads) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  [[nodiscard]] size_t threads() const { return threads_; }
  // How many pipelines work ahead of the consumer now. For the consumer's thread.
  [[nodiscard]] size_t pipelines() const { return pipelines_; }

 private:
  friend class PipelineCore;

  void start();
  void serve(size_t thread);

  size_t threads_;
  std::mutex mutex_;                 // Guards the rest, and the state of every pipeline.
  std::deque<PipelineCore*> queue_;  // The pipelines that may have work for a worker.
  size_t pipelines_ = 0;
  size_t delivered_ = 0;    // Items delivered by all pipelines.
  size_t short_reads_ = 0;  // Reads in progress that do not wait for a writer.
  bool is_started_ = false;
  bool is_stopping_ = false;
  Doorbell has_work_;     // Workers wait on this.
  Doorbell has_changed_;  // Consumers and dedicated readers wait on this.
  std::vector<std::jthread> workers_;
};

}  // namespace wmark
