#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/batch.hpp"

namespace wmark {

// Takes what an Input delivers, in arrival order.
class InputListener {
 public:
  InputListener() = default;
  InputListener(const InputListener&) = delete;
  InputListener& operator=(const InputListener&) = delete;
  virtual ~InputListener() = default;

  // `side` tells a join's two inputs apart.
  virtual void on_events(const Events& events, size_t side) = 0;
  // If this throws, the record stays unread.
  virtual void on_bad_record(const Batch& batch, const BadRecord& bad) = 0;
  virtual void on_file_end() {}

  // For cursors that are partitions of the watermark: files under `--partition-by @file`, Kafka
  // partitions, or the sides of a join.
  virtual void on_partition_known(const std::string& /*partition*/) {}
  virtual void on_partition_finished(const std::string& /*partition*/) {}
  // The partition's file no longer exists, so later runs must not wait for it either.
  virtual void on_partition_gone(const std::string& /*partition*/) {}
  virtual void on_partition_busy(const std::string& /*partition*/) {}

  // Time passed in which a source was reachable and had nothing unread.
  virtual void on_silence(Duration /*length*/) {}
};

// One sequence of events: a list of files, or a partition of a topic.
class Cursor {
 public:
  enum class State {
    ready,    // `unread` holds events.
    working,  // Ask again at once.
    pending,  // There is more, or may be, but it has not come: wait for news.
    starved,  // There is nothing to read for now.
    ended,
    left,  // It has ended and can be destroyed. Its feed may have another to take its place.
  };

  Cursor() = default;
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  // Called when `unread` is empty.
  virtual State refill(InputListener& listener) = 0;

  // Says that this cursor comes next in a merge, so that it can start on its next batch.
  virtual void expect_turn() {}

  // Records how far events have been taken. Returns false if reading could not resume from here.
  virtual bool save_position() = 0;

  [[nodiscard]] virtual int64_t bytes_read() const { return 0; }

  Events unread;
  std::span<const Time> arrival;  // If set, Merge orders the batch's rows by these times.
  std::optional<std::string> partition;
  size_t side = 0;

 protected:
  void begin_batch(const Batch& batch) {
    unread = {&batch, 0, 0};
    next_bad_ = 0;
  }

  // Reports any bad records that come next in the batch, then sets `unread` to the good events
  // before the next bad one. Returns false when the batch is used up.
  bool take_next_events(InputListener& listener) {
    const Batch& batch = *unread.batch;
    for (; bad_is_next(); ++next_bad_) {
      check_bad_record(batch, batch.bad[next_bad_]);
      listener.on_bad_record(batch, batch.bad[next_bad_]);
    }
    unread.end = next_bad_ < batch.bad.size() ? batch.bad[next_bad_].before_row : batch.size();
    return unread.size() > 0;
  }

  // The batch's first record, good or bad, that has not been taken; or null.
  [[nodiscard]] const Record* first_untaken() const {
    if (bad_is_next()) return &unread.batch->bad[next_bad_].record;
    return unread.begin < unread.batch->size() ? &unread.batch->records[unread.begin] : nullptr;
  }

  // Under --unnest: whether only some of a record's elements have been taken. No position can be
  // saved there.
  [[nodiscard]] bool is_within_record() const {
    const Record* next = unread.batch != nullptr && next_bad_ > 0 ? first_untaken() : nullptr;
    return next != nullptr && next->is_sibling_of(unread.batch->bad[next_bad_ - 1].record);
  }

 private:
  // Lets a cursor refuse a bad record by throwing, before the listener gets it. It stays unread.
  virtual void check_bad_record(const Batch& /*batch*/, const BadRecord& /*bad*/) const {}

  [[nodiscard]] bool bad_is_next() const {
    const auto& bad = unread.batch->bad;
    return next_bad_ < bad.size() && bad[next_bad_].before_row == unread.begin;
  }

  size_t next_bad_ = 0;
};

}  // namespace wmark
