#pragma once

#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "engine/engine_listener.hpp"
#include "engine/operator.hpp"

namespace wmark {

// Keeps what one shard puts out during a Round, with each item's place in the stream.
class ShardOutput final : public OperatorListener {
 public:
  struct Judged {
    Decimal amount;
    Watermark watermark;
    uint32_t position = 0;
    uint32_t row = 0;
    uint8_t side = 0;
    Verdict verdict;
  };

  void listen_to(OperatorContext& context) {
    context.listener = this;
    context_ = &context;
  }
  // What follows comes from events. `positions` has the position in the round of each batch row.
  void begin_events(const uint32_t* positions) { positions_ = positions; }
  // What follows comes from the round's barrier of this number, before the event at `position`.
  void begin_barrier(uint32_t position, uint32_t number) {
    positions_ = nullptr;
    barrier_step_ = uint64_t{position} << 32 | number;
  }
  void fail(std::exception_ptr failure);
  void clear();

  void on_rows() override;
  void on_verdict(const Batch& batch, size_t row, Verdict verdict) override;

  // Gives out all items by their places, and rows of one place by group. Throws the first failure.
  // `merged` is empty before and after, and lends its memory.
  static void merge(std::span<ShardOutput* const> outputs, RowBuffer& merged,
                    EngineListener& listener,
                    const std::function<void(size_t shard, const Judged&)>& take_verdict);

 private:
  struct Place {
    uint64_t step = 0;  // Orders the round's events and barriers.
    RowOrder order;

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  // Consecutive rows of one place; or with no rows, the next verdict; or last of all, the failure.
  struct Item {
    Place place;
    size_t rows = 0;
  };
  struct Reader;

  [[nodiscard]] Place place() const {
    if (positions_ == nullptr) return {barrier_step_, context_->order};
    return {uint64_t{positions_[context_->row]} << 32 | ~uint32_t{0}};
  }
  static void merge_rows(std::vector<Reader*>& tied, RowBuffer& merged);

  const OperatorContext* context_ = nullptr;
  const uint32_t* positions_ = nullptr;
  uint64_t barrier_step_ = 0;
  LargeVector<Item> items_;
  LargeVector<Judged> verdicts_;
  size_t rows_in_items_ = 0;
  std::exception_ptr failure_;
};

}  // namespace wmark
