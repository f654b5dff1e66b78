#include "audit/event_sample.hpp"

#include <algorithm>

namespace wmark {

void EventSample::halve() {
  for (size_t index = 0; index < stretches_.size(); ++index) {
    Stretch& merged = stretches_[index / 2];
    if (index % 2 == 0) {
      merged = stretches_[index];
    } else if (stretches_[index].worst.overdue > merged.worst.overdue) {
      merged.worst = stretches_[index].worst;
    }
  }
  stretches_.resize((stretches_.size() + 1) / 2);
  ++shift_;
}

std::vector<SampledEvent> EventSample::events() const {
  std::vector<SampledEvent> sample;
  for (const auto& [first, worst] : stretches_) {
    if (first.arrival != kNoTime) sample.push_back(first);
    if (worst.arrival != kNoTime && worst.overdue > first.overdue) sample.push_back(worst);
  }
  std::ranges::stable_sort(sample, {}, &SampledEvent::arrival);
  return sample;
}

}  // namespace wmark
