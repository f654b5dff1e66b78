#pragma once

#include <cstdint>
#include <vector>

#include "core/time.hpp"

namespace wmark {

struct SampledEvent {
  Time arrival = kNoTime;
  Time time = kNoTime;         // Missing where only the watermark is known.
  Time watermark = kNoTime;    // Before it.
  Duration overdue = kNoTime;  // It is late at every lateness up to this.
};

// A bounded sample of a stream, for drawing. The stream is cut into equal stretches of events, and
// each gives its first event and its most overdue, so that a rare straggler is not lost.
class EventSample {
 public:
  // Offers a batch's events, which `event_at` makes from their rows.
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

  // Those that have an arrival time, in its order.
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
