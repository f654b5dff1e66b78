#pragma once

#include <memory>
#include <vector>

#include "core/worker_pool.hpp"
#include "input/decoder.hpp"

namespace wmark {

// One T for each of a WorkerPool's threads, which makes its own when it first needs it.
template <typename T>
class PerThread {
 public:
  explicit PerThread(const WorkerPool& pool) : all_(pool.threads()) {}

  template <typename... Arguments>
  T& of(size_t thread, const Arguments&... arguments) {
    if (!all_[thread]) all_[thread] = std::make_unique<T>(arguments...);
    return *all_[thread];
  }

 private:
  std::vector<std::unique_ptr<T>> all_;
};

// What all the readers of one input share. It must outlive them, and `options` must outlive it.
struct Decoding {
  // A join's second side passes the pool of the first.
  explicit Decoding(const ReadOptions& read, std::shared_ptr<WorkerPool> shared = nullptr)
      : options(read),
        block_bytes(read.block_bytes),
        pool(shared ? std::move(shared) : std::make_shared<WorkerPool>(read.threads)) {}

  const ReadOptions& options;
  size_t block_bytes;  // As it was before `share_among_files`.
  std::shared_ptr<WorkerPool> pool;
  // Files of JSON Lines share their decoders, and so what those have learnt.
  PerThread<Decoder> json_decoders{*pool};
};

}  // namespace wmark
