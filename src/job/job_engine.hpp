#pragma once

#include <deque>
#include <optional>

#include "core/task_thread.hpp"
#include "engine/engine.hpp"
#include "job/stream_job.hpp"

namespace wmark {

// "512 MiB", for a message about --memory.
[[nodiscard]] std::string describe_memory(size_t bytes);

// The Engine of `run`, `join` or a fed job, with what it cannot own: its shards' threads, the
// temporary files for sealed state, and the limit on memory.
class JobEngine {
 public:
  JobEngine(const StreamJob& job, const EngineSpec& spec, EngineListener& listener,
            const SavedState& saved = {});

  [[nodiscard]] Engine& operator*() { return engine_; }
  [[nodiscard]] Engine* operator->() { return &engine_; }

  // The error to raise if open state has outgrown --memory. It is cheap enough for every batch.
  [[nodiscard]] std::optional<Error> memory_fault();

 private:
  [[nodiscard]] Sharding sharding_for(const StreamJob& job);

  size_t memory_limit_;
  std::deque<TaskThread> threads_;  // One for each shard, once there has been work for them.
  Engine engine_;
};

}  // namespace wmark
