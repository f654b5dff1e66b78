#pragma once

#include <array>
#include <deque>
#include <future>
#include <string>
#include <vector>

#include "engine/shards/shard.hpp"
#include "engine/shards/shard_output.hpp"

namespace wmark {

// A stretch of the stream, copied and divided among the shards so that they can work on it while
// the sequencer goes on.
//
// The sequencer's thread fills it. Each shard's thread then calls `work` for that shard. When all
// have finished, the sequencer's thread calls `merge`, and may fill it again.
class Round {
 public:
  // The shards are given the first `key_columns` of each batch's keys.
  Round(const OperatorKind& kind, size_t shards, size_t key_columns);

  void add(const SequencedEvents& input);
  void add(const Barrier& barrier) { barriers_.push_back({barrier, events()}); }
  [[nodiscard]] size_t size() const { return events() + barriers_.size(); }

  // An error is kept for `merge`, which throws it at its place in the stream.
  void work(size_t index, Shard& shard);

  // Gives the shards' output to the listener in the order that one shard would have, and empties
  // the round. Returns the size of their state.
  StateBytes merge(EngineListener& listener);

  std::vector<std::future<void>> running;  // One for each call of `work` on another thread.

 private:
  // One shard's events of one side. Its columns keep their lengths from the last round while they
  // are filled, since growing a vector writes zeros.
  struct Inbox {
    size_t size = 0;
    Batch batch;
    std::vector<Watermark> watermarks;
    std::vector<uint32_t> positions;  // Among the round's events.
    std::vector<int64_t> numbers;     // See SequencedEvents.
  };
  // Aligned, so that no two threads write to one cache line.
  struct alignas(64) Part {
    std::array<Inbox, 2> sides;
    ShardOutput output;
    StateBytes bytes;
  };
  struct PlacedBarrier {
    Barrier barrier;
    uint32_t position = 0;  // Of the event after it.
  };
  // The source of the events from `position` on.
  struct Origin {
    uint32_t position = 0;
    int64_t first_line = 0;
    std::string_view source;
  };

  [[nodiscard]] uint32_t events() const { return static_cast<uint32_t>(lines_.size()); }
  void note_places(const Events& events);
  void copy(const SequencedEvents& input, std::span<const uint16_t> offsets, Inbox& inbox) const;
  void work_through(uint32_t end, std::array<size_t, 2>& next, Part& part, Shard& shard) const;
  [[nodiscard]] const Origin& origin_of(uint32_t position) const;
  void clear();

  const OperatorKind& kind_;
  size_t key_columns_;
  bool numbers_events_;
  std::deque<Part> parts_;
  std::vector<PlacedBarrier> barriers_;
  LargeVector<uint32_t> lines_;  // For each event, counted from its origin's first.
  std::vector<Origin> origins_;
  Arena source_names_;
  RowBuffer merged_;
  std::vector<uint16_t> offsets_;  // For `add`: each shard's events, a fixed distance apart.
  std::vector<uint16_t*> offset_ends_;
};

}  // namespace wmark
