#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "core/time.hpp"

namespace wmark {

// Wakes threads that wait for a condition. To miss no wake-up, a waiter reads `rings()` before it
// checks the condition, and passes that count to `wait`.
class Doorbell {
 public:
  [[nodiscard]] uint64_t rings() const { return rings_.load(); }
  void ring();

  // Returns once it has rung since `seen`, or after `limit`.
  void wait(uint64_t seen, Duration limit);

  // Like `wait`, but spins first. For a ring expected sooner than a sleeping thread could wake.
  void wait_briskly(uint64_t seen, Duration limit);

 private:
  std::atomic<uint64_t> rings_ = 0;
  std::mutex mutex_;
  std::condition_variable rung_;
};

}  // namespace wmark
