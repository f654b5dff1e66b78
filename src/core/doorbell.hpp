#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "core/time.hpp"

namespace wmark {

// Wakes the threads that wait for something to change. A waiter notes `rings()` before it looks
// at what it waits for, so that no ring is missed.
class Doorbell {
 public:
  [[nodiscard]] uint64_t rings() const { return rings_.load(); }
  void ring();

  // Returns once it has rung since `seen`, or after `limit`.
  void wait(uint64_t seen, Duration limit);

  // The same, for a ring that is expected sooner than a sleeping thread could be woken.
  void wait_briskly(uint64_t seen, Duration limit);

 private:
  std::atomic<uint64_t> rings_ = 0;
  std::mutex mutex_;
  std::condition_variable rung_;
};

}  // namespace wmark
