#include "core/doorbell.hpp"

#include <thread>

namespace wmark {

void Doorbell::ring() {
  {
    const std::scoped_lock lock(mutex_);
    ++rings_;
  }
  rung_.notify_all();
}

void Doorbell::wait(uint64_t seen, Duration limit) {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, std::chrono::microseconds(limit), [&] { return rings() != seen; });
}

void Doorbell::wait_briskly(uint64_t seen, Duration limit) {
  constexpr Duration kSpin = 200;
  for (const Duration until = steady_clock() + kSpin; steady_clock() < until;) {
    if (rings() != seen) return;
    std::this_thread::yield();
  }
  wait(seen, limit);
}

}  // namespace wmark
