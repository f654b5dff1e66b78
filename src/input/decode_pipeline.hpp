#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/batch.hpp"
#include "core/doorbell.hpp"
#include "input/block_reader.hpp"
#include "input/decoder.hpp"

namespace wmark {

struct DecodedBlock {
  Block block;
  Batch batch;
  uint32_t lines = 0;
  std::vector<bool> fields_present;
  std::vector<std::string> field_names;  // Of one record, given only if some field is absent.
  bool may_be_unfinished = false;

  // Of the decoder that has just filled the batch.
  void note_fields(const Decoder& decoder);
};

// Reads a source's blocks in turn, decodes them on all threads, and gives them out in order.
//
// The caller's thread decodes too while it would otherwise wait, unless the source is live: it
// must then stay free to deliver what has come and to notice silence.
class DecodePipeline {
 public:
  enum class State { ready, decoding, starved, ended };

  struct Source {
    std::string name;
    std::function<BlockReader&()> open;  // Called on the first thread to read.
    // Only a live source has these: the first ends a wait in `open` or a read, and the second is
    // rung when there is news.
    std::function<void()> cancel;
    Doorbell* news = nullptr;
  };

  DecodePipeline(Source source, const ReadOptions& options);
  DecodePipeline(const DecodePipeline&) = delete;
  DecodePipeline& operator=(const DecodePipeline&) = delete;
  ~DecodePipeline();

  // Gives up the current block and moves to the next. Waits only if the source is not live.
  State advance();
  [[nodiscard]] DecodedBlock& current() { return current_->decoded; }
  [[nodiscard]] const Format& format() const { return reader_->format(); }

 private:
  struct Slot {
    DecodedBlock decoded;
    bool is_read = false;
    bool awaits_decoder = false;
    bool is_done = false;
    bool is_end = false;
    std::exception_ptr failure;
  };

  // A decompressor's history stays in one core's cache only if one thread does all the reading.
  enum class Role { reads_and_decodes, sole_reader, only_decodes };

  [[nodiscard]] bool is_live() const { return source_.news != nullptr; }
  [[nodiscard]] size_t most_slots() const { return options_.threads * 2 + 8; }
  [[nodiscard]] bool is_full();
  State take_next();
  void start_workers(size_t count);
  void work(Role role);
  bool produce(std::unique_ptr<Decoder>& decoder, Role role);
  Slot* claim_slot();
  Slot* claim_undecoded();
  void attempt(Slot& slot, const std::function<void()>& step,
               const std::function<void()>& announce);
  void decode(DecodedBlock& decoded, Decoder& decoder) const;

  Source source_;
  const ReadOptions& options_;
  BlockReader* reader_ = nullptr;  // Belongs to the thread that set `is_reading_`.

  std::unique_ptr<Slot> current_;  // These four belong to the caller's thread.
  std::unique_ptr<Decoder> decoder_;
  size_t delivered_ = 0;
  Role role_ = Role::reads_and_decodes;

  std::mutex mutex_;
  std::deque<std::unique_ptr<Slot>> in_order_;
  std::vector<std::unique_ptr<Slot>> spare_;
  bool is_reading_ = false;
  std::atomic<bool> is_over_ = false;
  Doorbell changed_;
  std::vector<std::jthread> workers_;
};

}  // namespace wmark
