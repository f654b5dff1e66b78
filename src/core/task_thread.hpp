#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wmark {

// Runs tasks in order on a thread of its own. Once one throws, the rest are dropped, and every
// later call throws the same. Tasks that have not begun when it is destroyed are dropped too.
class TaskThread {
 public:
  explicit TaskThread(size_t most_waiting) : most_waiting_(most_waiting) {}
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  ~TaskThread();

  // Waits while too many tasks do.
  void add(std::function<void()> task);
  void wait_until_idle();
  [[nodiscard]] bool is_idle();

 private:
  void work();
  void throw_failure() const;

  size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  // The first may be running.
  std::exception_ptr failure_;
  bool is_stopping_ = false;
  std::jthread thread_{[this] { work(); }};
};

}  // namespace wmark
