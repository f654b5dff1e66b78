#include "core/ordered_pipeline.hpp"

#include <algorithm>
#include <utility>

namespace wmark {
namespace {

// Smaller inputs end before threads would repay their start-up cost.
constexpr size_t kItemsBeforeThreads = 3;
constexpr size_t kItemsOfAllBeforeThreads = 16;
constexpr size_t kConsumerThread = 0;

}  // namespace

PipelineCore::PipelineCore(WorkerPool& pool, PipelineSetup setup, Stages stages)
    : pool_(pool), setup_(std::move(setup)), stages_(std::move(stages)) {
  if (setup_.reading != ReadingThread::own) return;
  const Lock lock(pool_.mutex_);
  join_pool();
  own_thread_ = std::jthread([this] { read_on_own_thread(); });
}

PipelineCore::~PipelineCore() {
  Lock lock(pool_.mutex_);
  is_closing_ = true;
  if (is_queued_) std::erase(pool_.queue_, this);
  if (is_in_pool_) --pool_.pipelines_;
  if (setup_.cancel) setup_.cancel();
  if (own_thread_.joinable()) pool_.has_changed_.ring();
  while (running_ > 0) await_change(lock, true);
}

PipelineState PipelineCore::advance() {
  // Destroying an item may be slow or take other locks, so `used` must outlive `lock`.
  std::unique_ptr<Slot> used = std::move(current_);
  Lock lock(pool_.mutex_);
  if (used && ahead_.size() + spare_.size() <= depth()) spare_.push_back(std::move(used));
  top_up(lock);
  while (!has_done_first()) {
    if (ahead_.empty() && has_read_all_) return PipelineState::ended;
    if (setup_.reading == ReadingThread::own)
      return ahead_.empty() ? PipelineState::starved : PipelineState::busy;
    if (setup_.reading == ReadingThread::consumer && ahead_.empty()) return PipelineState::starved;
    if (!work(lock, kConsumerThread)) await_change(lock, true);
  }
  take_first();
  return PipelineState::ready;
}

bool PipelineCore::is_next_done() {
  Lock lock(pool_.mutex_);
  top_up(lock);
  if (first_unprocessed() != nullptr) call_workers();
  return has_done_first();
}

size_t PipelineCore::items_ahead() {
  const Lock lock(pool_.mutex_);
  return ahead_.size();
}

bool PipelineCore::would_look_ahead() const {
  return !is_in_pool_ && (pool_.is_started_ || pool_.delivered_ >= kItemsOfAllBeforeThreads);
}

void PipelineCore::look_ahead() {
  if (!would_look_ahead()) return;
  const Lock lock(pool_.mutex_);
  join_pool();
  call_workers();
}

void PipelineCore::keep_reading_on_one_thread() {
  const Lock lock(pool_.mutex_);
  if (setup_.reading == ReadingThread::any) setup_.reading = ReadingThread::same;
}

void PipelineCore::join_pool() {
  if (!std::exchange(is_in_pool_, true)) ++pool_.pipelines_;
  pool_.start();
}

// Up to two pipelines each get their full depth. More than two share twice that depth.
size_t PipelineCore::depth() const {
  const bool has_helpers = pool_.threads_ > 1 || setup_.reading == ReadingThread::own;
  if (!is_in_pool_ || !has_helpers || is_closing_) return 1;
  return std::clamp<size_t>(setup_.depth * 2 / pool_.pipelines_, 1, setup_.depth);
}

bool PipelineCore::can_read() const {
  return !is_reading_ && !has_read_all_ && !is_closing_ && ahead_.size() < depth();
}

PipelineCore::Slot* PipelineCore::first_unprocessed() const {
  const auto found = std::ranges::find(ahead_, Slot::Stage::read, &Slot::stage);
  return found == ahead_.end() || is_closing_ ? nullptr : found->get();
}

bool PipelineCore::has_done_first() const {
  return !ahead_.empty() && ahead_.front()->stage == Slot::Stage::done;
}

// Queues this pipeline in the pool if it has work for a worker. Returns true if newly queued.
bool PipelineCore::enqueue() {
  if (!is_in_pool_ || is_queued_ || pool_.threads_ == 1) return false;
  const bool workers_read =
      setup_.reading == ReadingThread::any || setup_.reading == ReadingThread::same;
  is_queued_ = (workers_read && can_read()) || first_unprocessed() != nullptr;
  if (is_queued_) pool_.queue_.push_back(this);
  return is_queued_;
}

void PipelineCore::call_workers() {
  if (enqueue()) pool_.has_work_.ring();
}

// Here and in `take_first`, a full pipeline is left alone until it is half empty. Otherwise a
// worker would be woken for each single item.
void PipelineCore::top_up(Lock& lock) {
  if (setup_.reading != ReadingThread::consumer || ahead_.size() > depth() / 2) return;
  while (can_read() && read_next(lock)) {
  }
}

void PipelineCore::take_first() {
  if (ahead_.front()->failure) std::rethrow_exception(ahead_.front()->failure);
  current_ = std::move(ahead_.front());
  ahead_.erase(ahead_.begin());
  ++pool_.delivered_;
  if (++delivered_ == kItemsBeforeThreads) join_pool();
  const bool is_half_empty = ahead_.size() <= depth() / 2;
  if (is_half_empty || first_unprocessed() != nullptr) call_workers();
  if (is_half_empty && setup_.reading == ReadingThread::own) pool_.has_changed_.ring();
}

void PipelineCore::serve(Lock& lock, size_t thread) {
  is_queued_ = false;
  work(lock, thread);
  enqueue();
}

bool PipelineCore::work(Lock& lock, size_t thread) {
  const bool was_readable = can_read();
  if (setup_.reading == ReadingThread::same && thread != kConsumerThread) {
    // The lock is held from one read to the next, so no other thread takes over.
    while (can_read() && read_next(lock)) call_workers();
  } else if (was_readable && (setup_.reading == ReadingThread::any ||
                              (setup_.reading == ReadingThread::same && ahead_.empty()))) {
    read_next(lock);
  } else {
    return process_next(lock, thread);
  }
  return process_next(lock, thread) || was_readable;
}

bool PipelineCore::read_next(Lock& lock) {
  std::unique_ptr<Slot> slot;
  if (!spare_.empty()) {
    slot = std::move(spare_.back());
    spare_.pop_back();
  } else {
    slot = stages_.make_slot();
  }
  const size_t short_reads = setup_.reading == ReadingThread::own ? 0 : 1;
  is_reading_ = true;
  ++running_;
  pool_.short_reads_ += short_reads;
  lock.unlock();
  ReadResult result = ReadResult::item;
  try {
    result = stages_.read(*slot);
  } catch (...) {
    slot->failure = std::current_exception();
  }
  lock.lock();
  pool_.short_reads_ -= short_reads;
  --running_;
  is_reading_ = false;
  has_read_all_ |= result == ReadResult::end || slot->failure;
  slot->stage = slot->failure ? Slot::Stage::done : Slot::Stage::read;
  (result == ReadResult::item ? ahead_ : spare_).push_back(std::move(slot));
  pool_.has_changed_.ring();
  if (setup_.news != nullptr && has_read_all_) setup_.news->ring();
  return result == ReadResult::item;
}

bool PipelineCore::process_next(Lock& lock, size_t thread) {
  Slot* const slot = first_unprocessed();
  if (slot == nullptr) return false;
  slot->stage = Slot::Stage::processing;
  ++running_;
  call_workers();
  lock.unlock();
  std::exception_ptr failure;
  try {
    stages_.process(*slot, thread);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  --running_;
  has_read_all_ |= failure != nullptr;
  slot->failure = std::move(failure);
  slot->stage = Slot::Stage::done;
  pool_.has_changed_.ring();
  if (setup_.news != nullptr) setup_.news->ring();
  return true;
}

void PipelineCore::await_change(Lock& lock, bool is_near) {
  const uint64_t seen = pool_.has_changed_.rings();
  lock.unlock();
  is_near ? pool_.has_changed_.wait_briskly(seen, kHour) : pool_.has_changed_.wait(seen, kHour);
  lock.lock();
}

// A read may block indefinitely, so without workers each item is processed before the next read.
void PipelineCore::read_on_own_thread() {
  for (Lock lock(pool_.mutex_); !has_read_all_ && !is_closing_;) {
    const bool has_read = can_read() && read_next(lock);
    if (has_read && pool_.threads_ > 1) {
      call_workers();
    } else if (!process_next(lock, kConsumerThread) && !has_read_all_ && !is_closing_) {
      await_change(lock, false);
    }
  }
}

}  // namespace wmark
