#pragma once

#include <optional>

#include "engine/windowing.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// Picks the windows that can be added up, since they hold nothing twice and leave nothing out.
class Tiling {
 public:
  explicit Tiling(const JobShape& shape) {
    if (shape.has_fixed_windows()) windowing_.emplace(shape.windows);
  }

  // Not for hops that do not divide their size, or that count from each local midnight.
  [[nodiscard]] bool exists() const {
    if (!windowing_ || !windowing_->is_hopping()) return true;
    const WindowSpec& spec = windowing_->spec();
    return spec.size % spec.slide == 0 && (!spec.zone || spec.slide % kDay == 0);
  }

  [[nodiscard]] bool has(Window window) const {
    return !windowing_ || windowing_->is_period(window);
  }

 private:
  std::optional<Windowing> windowing_;
};

}  // namespace wmark
