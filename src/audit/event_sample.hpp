#pragma once

#include <cstdint>
#include <vector>

#include "core/time.hpp"

namespace wmark {

struct SampledEvent {
  Time arrival = kNoTime;
  Time time = kNoTime;         // The watermark before the event.
  Time watermark = kNoTime;    // Before it.
  Duration overdue = kNoTime;  // It is late at every lateness up to this.
};

// A bounded sample of a stream, for charts. The stream is cut into stretches of equal event count.
// Each contributes its first and its most overdue event, so a rare straggler is not lost.
class EventSample {
 public:
  // Adds a batch of `size` events. Calls `event_at(row)` for the rows that are sampled.
  template <typename EventAt>
  void add_batch(size_t size, const EventAt& event_at) {
    first_of_batch_ = events_;
    events_ += size;
    while (events_ > kMostStretches << shift_) halve();
    while (stretches_.size() << shift_ < events_) {
      stretches_.push_back({event_at((stretches_.size() << shift_) - first_of_batch_), {}});
    }
  }

  // Offers an overdue event of the last batch.
  void add_overdue(size_t row, const SampledEvent& event) {
    SampledEvent& worst = stretches_[(first_of_batch_ + row) >> shift_].worst;
    if (event.overdue > worst.overdue) worst = event;
  }

  // The sampled events that have an arrival time, in arrival order.
  [[nodiscard]] std::vector<SampledEvent> events() const;

 private:
  static constexpr size_t kMostStretches = 1024;

  struct Stretch {
    SampledEvent first;
    SampledEvent worst;
  };

  void halve();

  std::vector<Stretch> stretches_;
  size_t shift_ = 0;  // A stretch has 2^shift_ events.
  size_t events_ = 0;
  size_t first_of_batch_ = 0;
};

}  // namespace wmark
