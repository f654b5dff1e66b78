#include "core/task_thread.hpp"

namespace wmark {

TaskThread::~TaskThread() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  changed_.notify_all();
}

void TaskThread::throw_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

void TaskThread::add(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.size() <= most_waiting_; });
  throw_failure();
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void TaskThread::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
  throw_failure();
}

bool TaskThread::is_idle() {
  const std::scoped_lock lock(mutex_);
  throw_failure();
  return tasks_.empty();
}

void TaskThread::work() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return is_stopping_ || !tasks_.empty(); });
    if (is_stopping_) return;
    try {
      const std::function<void()> task = std::move(tasks_.front());
      lock.unlock();
      task();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      tasks_.resize(1);
    }
    if (!lock.owns_lock()) lock.lock();
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace wmark
