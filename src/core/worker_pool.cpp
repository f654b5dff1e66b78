#include "core/worker_pool.hpp"

#include <utility>

#include "core/ordered_pipeline.hpp"

namespace wmark {

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.ring();
  workers_.clear();
}

void WorkerPool::start() {
  if (std::exchange(is_started_, true)) return;
  for (size_t thread = 1; thread < threads_; ++thread)
    workers_.emplace_back([this, thread] { serve(thread); });
}

void WorkerPool::serve(size_t thread) {
  for (std::unique_lock lock(mutex_); !is_stopping_;) {
    if (!queue_.empty()) {
      PipelineCore& pipeline = *queue_.front();
      queue_.pop_front();
      pipeline.serve(lock, thread);
      continue;
    }
    // Spin if a short read is in progress: it will end sooner than this thread could sleep and
    // wake.
    const bool is_work_near = short_reads_ > 0;
    const uint64_t seen = has_work_.rings();
    lock.unlock();
    is_work_near ? has_work_.wait_briskly(seen, kHour) : has_work_.wait(seen, kHour);
    lock.lock();
  }
}

}  // namespace wmark
