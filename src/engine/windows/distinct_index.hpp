#pragma once

#include <vector>

#include "engine/cell_layout.hpp"
#include "engine/operator.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// The windows that end from `first` to `last`.
struct EndRange {
  Time first = 0;
  Time last = -1;

  [[nodiscard]] bool empty() const { return last < first; }
  [[nodiscard]] bool holds(Time end) const { return first <= end && end <= last; }
};

// Makes distinct counts exact. Within one period, the windows that contain a value are consecutive,
// so one EndRange per value shows in which windows an event's value is new.
//
// A backfill stores the ranges for its recounted windows separately, as a new generation.
class DistinctIndex {
 public:
  struct Event {
    const Batch& batch;
    size_t row;
    EndRange windows;
    int64_t generation = 0;
    bool corrects = false;  // Whether the answer must be right for sealed windows too.
  };

  DistinctIndex(OperatorContext& context, const Windowing& windowing, const CellLayout& layout)
      : context_(context),
        windowing_(windowing),
        layout_(layout),
        recent_(layout.distincts().size()) {}

  // Records the event's value for one distinct aggregate. Returns the windows to which it is new.
  EndRange record(const Event& event, size_t distinct);

  // Filters `rows` to those whose value may be new to one of `windows`. `rows` are relative to
  // `events.begin`, and all on time for `windows`. The result is valid until the next call.
  std::span<const uint32_t> unseen_among(const Events& events, std::span<const uint32_t> rows,
                                         EndRange windows, size_t distinct);

  // Moves the periods that no open window needs to the sealed tables, or drops them.
  void retire_periods();

 private:
  struct Recent {
    Window period;
    StateTable* table = nullptr;
  };

  [[nodiscard]] Time last_end_in(Time period_end) const {
    return windowing_.last_holding(period_end - 1).end;
  }
  [[nodiscard]] Time next_retirement();
  [[nodiscard]] bool is_open(const TableId& id, const Event& event) const;
  EndRange widen(const Event& event, size_t distinct, const Key& value, Window period);
  EndRange look_up(const Event& event, size_t distinct, const Key& value, Window period);

  OperatorContext& context_;
  const Windowing& windowing_;
  const CellLayout& layout_;
  std::vector<Recent> recent_;  // For each distinct aggregate, the newest open table.
  std::vector<StateTable::Index> guesses_;
  std::vector<uint32_t> unseen_;
};

// The TableId::detail of a distinct index's table.
[[nodiscard]] constexpr int64_t distinct_index_detail(size_t distinct, int64_t generation) {
  return generation << 16 | static_cast<int64_t>(distinct);
}

}  // namespace wmark
