#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/worker_pool.hpp"

namespace wmark {

// Which thread runs a pipeline's `read` stage. Reads never overlap.
enum class ReadingThread : uint8_t {
  // Any free thread. It then processes the item that it read, while the item is in its CPU cache.
  any,
  // One worker keeps reading until the pipeline is full, so that a decompressor's history stays in
  // one CPU cache.
  same,
  // A dedicated thread, for reads that may block indefinitely. The consumer never processes items
  // or blocks, so it can notice an idle source.
  own,
  // The consumer, inside `advance`, for a source that only the consumer's thread may use.
  consumer,
};

enum class ReadResult : uint8_t {
  item,
  nothing_yet,  // Only with ReadingThread::consumer.
  end,
};

enum class PipelineState : uint8_t {
  ready,    // There is a current item.
  busy,     // The next item is being processed. Only with ReadingThread::own.
  starved,  // The source has nothing for now.
  ended,
};

struct PipelineSetup {
  ReadingThread reading = ReadingThread::any;
  // The read-ahead limit, in items. Where many pipelines share a pool, each gets less, down to one.
  size_t depth = 1;
  // For ReadingThread::own. `cancel` interrupts a blocked read. `news` is rung when `advance` may
  // return something new.
  std::function<void()> cancel;
  Doorbell* news = nullptr;
};

// The part of OrderedPipeline that does not depend on the type of its items. The public methods are
// for the consumer's thread.
class PipelineCore {
 public:
  PipelineCore(const PipelineCore&) = delete;
  PipelineCore& operator=(const PipelineCore&) = delete;

  // Releases the current item and moves to the next. If a stage threw for the next item, rethrows
  // that exception, now and on every later call.
  PipelineState advance();
  // Whether `advance` would return without processing or waiting for an item.
  [[nodiscard]] bool is_next_done();
  // How many items after the current one have been read.
  [[nodiscard]] size_t items_ahead();

  // Starts read-ahead now, unless the pool's total input is still too small for threads. Otherwise
  // read-ahead starts after the pipeline's first few items.
  void look_ahead();
  // Whether `look_ahead` would change anything.
  [[nodiscard]] bool would_look_ahead() const;
  // Changes ReadingThread::any to ReadingThread::same.
  void keep_reading_on_one_thread();

 protected:
  struct Slot {
    enum class Stage : uint8_t { read, processing, done };

    Slot() = default;
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    virtual ~Slot() = default;

    Stage stage = Stage::read;
    std::exception_ptr failure;
  };

  struct Stages {
    std::unique_ptr<Slot> (*make_slot)();
    std::function<ReadResult(Slot&)> read;
    std::function<void(Slot&, size_t thread)> process;
  };

  PipelineCore(WorkerPool& pool, PipelineSetup setup, Stages stages);
  ~PipelineCore();  // Waits for the stages that are running.

  std::unique_ptr<Slot> current_;

 private:
  friend class WorkerPool;
  using Lock = std::unique_lock<std::mutex>;

  // The methods below need the pool's mutex. Those that take a Lock release it while they work or
  // wait.
  void join_pool();
  [[nodiscard]] size_t depth() const;
  [[nodiscard]] bool can_read() const;
  [[nodiscard]] Slot* first_unprocessed() const;
  [[nodiscard]] bool has_done_first() const;
  bool enqueue();
  void call_workers();
  void top_up(Lock& lock);
  void take_first();
  void serve(Lock& lock, size_t thread);
  // These return false if they found nothing to do.
  bool work(Lock& lock, size_t thread);
  bool read_next(Lock& lock);
  bool process_next(Lock& lock, size_t thread);
  void await_change(Lock& lock, bool is_near);

  void read_on_own_thread();

  WorkerPool& pool_;
  PipelineSetup setup_;
  Stages stages_;
  std::vector<std::unique_ptr<Slot>> ahead_;  // In order.
  std::vector<std::unique_ptr<Slot>> spare_;
  size_t delivered_ = 0;
  size_t running_ = 0;  // Stage calls in progress, on any thread.
  bool is_reading_ = false;
  bool has_read_all_ = false;  // Also set when a stage fails.
  bool is_in_pool_ = false;
  bool is_queued_ = false;
  bool is_closing_ = false;
  std::jthread own_thread_;
};

// Reads items sequentially, processes them in parallel on a WorkerPool, and delivers them to one
// consumer in read order. Exceptions keep that order too: the consumer gets every item before the
// one that threw.
//
// The consumer pulls, and processes items itself when it would otherwise wait. It does all the work
// for the first few items, so a small input starts no thread. Items are recycled without being
// cleared, so their buffers are allocated once.
template <typename Item>
class OrderedPipeline : public PipelineCore {
 public:
  // `process` gets a thread index below the pool's `threads`, to select per-thread scratch state. A
  // worker has the same index in every pipeline. Index 0 is the consumer, or the dedicated thread
  // under ReadingThread::own.
  OrderedPipeline(WorkerPool& pool, PipelineSetup setup, std::function<ReadResult(Item&)> read,
                  std::function<void(Item&, size_t thread)> process)
      : PipelineCore(pool, std::move(setup),
                     {[]() -> std::unique_ptr<Slot> { return std::make_unique<ItemSlot>(); },
                      [read = std::move(read)](Slot& slot) { return read(item_in(slot)); },
                      [process = std::move(process)](Slot& slot, size_t thread) {
                        process(item_in(slot), thread);
                      }}) {}

  // Null unless the last `advance` returned `ready`.
  [[nodiscard]] Item* current() const { return current_ ? &item_in(*current_) : nullptr; }

 private:
  struct ItemSlot : Slot {
    Item item;
  };

  static Item& item_in(Slot& slot) { return static_cast<ItemSlot&>(slot).item; }
};

}  // namespace wmark
