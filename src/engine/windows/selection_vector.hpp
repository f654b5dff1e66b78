#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/batch.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// Partitions a batch's rows into the usual ones, which are on time for one slice, and the others.
// The split is branchless, since it is unpredictable. The usual rows then need no slice look-up.
class SelectionVector {
 public:
  // A time that most of the events are likely to be near.
  [[nodiscard]] static Time usual_time(const Events& events) {
    const Time* const times = &events.batch->event_time[events.begin];
    const size_t middle = events.size() / 2;
    return *std::max_element(times + middle, times + std::min(middle + 4, events.size()));
  }

  // The usual events are within `span`, and came before the window that ends at `end` sealed.
  void sort(const Events& events, std::span<const Watermark> watermarks, Window span, Time end) {
    const Time* const times = &events.batch->event_time[events.begin];
    usual_.resize(events.size());
    others_.resize(events.size());
    uint32_t* next_usual = usual_.data();
    uint32_t* next_other = others_.data();
    for (uint32_t row = 0; row < watermarks.size(); ++row) {
      const int is_usual = int{span.holds(times[row])} & int{!watermarks[row].has_sealed(end)};
      *next_usual = *next_other = row;
      next_usual += is_usual;
      next_other += 1 - is_usual;
    }
    usual_count_ = static_cast<size_t>(next_usual - usual_.data());
  }

  // Row numbers are relative to `events.begin`.
  [[nodiscard]] std::span<const uint32_t> usual() const { return {usual_.data(), usual_count_}; }
  [[nodiscard]] std::span<const uint32_t> others() const {
    return {others_.data(), others_.size() - usual_count_};
  }

 private:
  std::vector<uint32_t> usual_;
  std::vector<uint32_t> others_;
  size_t usual_count_ = 0;
};

}  // namespace wmark
