#pragma once

#include <string>

#include "core/batch.hpp"
#include "core/error.hpp"

// A Decimal knows that it overflowed, and only its callers know where.
namespace wmark {

// Calls `work()`. If a sum overflows in it, the error begins with what `place()` returns.
template <typename Work, typename Place>
[[gnu::always_inline]] inline decltype(auto) summing(Work work, Place place) {
  try {
    return work();
  } catch (const SumOverflow& overflow) {
    throw Error(overflow.kind(), place() + ": " + overflow.what());
  }
}

template <typename Work>
[[gnu::always_inline]] inline decltype(auto) summing_event(const Batch& batch, size_t row,
                                                           Work work) {
  // Spark's events have left their records behind on another machine.
  return summing(work, [&batch, row] {
    return row < batch.records.size()
               ? batch.place_of(batch.records[row])
               : "the event of " + in_seconds(batch.event_time[row]).to_string();
  });
}

}  // namespace wmark
