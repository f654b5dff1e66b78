#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/decimal.hpp"
#include "core/file.hpp"
#include "core/time.hpp"

namespace wmark {

// An event that is late at zero lateness. It is late at every lateness up to `overdue`.
struct OverdueEvent {
  Decimal amount;
  Duration overdue = 0;
  uint32_t slice = 0;
  uint32_t cohort = 0;
};

// Buffers overdue events until the input ends and the lateness is chosen, which decides the windows
// and cohorts that lose events. Spills to a temporary file when memory is full.
class OverdueLog {
 public:
  explicit OverdueLog(size_t most_in_memory = 1 << 16) : most_in_memory_(most_in_memory) {}

  void add(const OverdueEvent& event) {
    if (held_.size() == most_in_memory_) spill();
    held_.push_back(event);
  }

  // Hands over every event, in no particular order.
  void drain(const std::function<void(std::span<const OverdueEvent>)>& take) &&;

 private:
  void spill();

  size_t most_in_memory_;
  std::vector<OverdueEvent> held_;
  std::optional<Descriptor> file_;
  size_t spills_ = 0;
};

}  // namespace wmark
