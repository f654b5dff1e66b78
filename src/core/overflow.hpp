#pragma once

#include <string>

#include "core/batch.hpp"
#include "core/error.hpp"

// A Decimal knows that it overflowed, and only its callers know where.
namespace wmark {

// Calls `work()`. If a sum overflows in it, the error begins with what `place()` returns.
template <typename Work, typename Place>
void summing(Work work, Place place) {
  try {
    work();
  } catch (const SumOverflow& overflow) {
    throw Error(overflow.kind(), place() + ": " + overflow.what());
  }
}

// A sum overflowed as one event was added.
class EventOverflow : public Error {
 public:
  EventOverflow(const std::string& place, size_t batch_row)
      : Error(ErrorKind::bad_data, place + ": " + SumOverflow().what()), row(batch_row) {}

  size_t row;
};

[[noreturn, gnu::cold]] void throw_overflow_at(const Batch& batch, size_t row);

// The same for the work of one event. It costs nothing until a sum overflows.
template <typename Work>
[[gnu::always_inline]] inline void summing_event(const Batch& batch, size_t row, Work work) {
  try {
    work();
  } catch (const SumOverflow&) {
    throw_overflow_at(batch, row);
  }
}

}  // namespace wmark
