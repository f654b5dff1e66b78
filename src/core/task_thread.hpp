#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wmark {

// Runs tasks in order on a dedicated thread. If a task throws, the rest are dropped and every later
// call rethrows the exception. The destructor drops tasks that have not started.
class TaskThread {
 public:
  explicit TaskThread(size_t most_waiting) : most_waiting_(most_waiting) {}
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  ~TaskThread();

  // Blocks while the queue is full.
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
