#pragma once

#include <string>

#include "core/batch.hpp"
#include "core/error.hpp"

// Decimal detects an overflow but cannot say where it happened. These helpers add the location.
namespace wmark {

// A SumOverflow that says where it happened.
class PlacedOverflow : public Error {
 public:
  explicit PlacedOverflow(const std::string& place)
      : Error(ErrorKind::bad_data, place + ": " + SumOverflow().what()) {}
};

// Calls `work()`. If a sum overflows, rethrows with `place()` as the message's prefix.
template <typename Work, typename Place>
void summing(Work work, Place place) {
  try {
    work();
  } catch (const SumOverflow&) {
    throw PlacedOverflow(place());
  }
}

// A sum overflowed as one event was added.
class EventOverflow : public PlacedOverflow {
 public:
  EventOverflow(const std::string& place, size_t batch_row)
      : PlacedOverflow(place), row(batch_row) {}

  size_t row;
};

[[noreturn, gnu::cold]] void throw_overflow_at(const Batch& batch, size_t row);

// Like `summing`, with the event at `row` as the location. Costs nothing unless a sum overflows.
template <typename Work>
[[gnu::always_inline]] inline void summing_event(const Batch& batch, size_t row, Work work) {
  try {
    work();
  } catch (const SumOverflow&) {
    throw_overflow_at(batch, row);
  }
}

}  // namespace wmark
