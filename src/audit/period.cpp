#include "audit/period.hpp"

#include <algorithm>

namespace wmark {

std::vector<Period> gather_periods(const std::vector<Period>& periods, size_t most) {
  const size_t each = (periods.size() + most - 1) / most;
  std::vector<Period> gathered;
  for (size_t index = 0; index < periods.size(); ++index) {
    const Period& period = periods[index];
    if (index % each == 0) gathered.push_back({period.span});
    Period& sum = gathered.back();
    sum.span = {std::min(sum.span.start, period.span.start),
                std::max(sum.span.end, period.span.end)};
    sum.sealed += period.sealed;
    sum.late += period.late;
    sum.missed += period.missed;
    sum.backfill += period.backfill;
  }
  return gathered;
}

const Period* worst_burst(const std::vector<Period>& periods) {
  Int128 events = 0;
  Int128 late = 0;
  for (const Period& period : periods) {
    events += period.events();
    late += period.all_late().events;
  }
  const Period* worst = nullptr;
  Int128 worst_excess = 0;
  for (const Period& period : periods) {
    const Int128 excess = period.all_late().events * events - period.events() * late;
    if (excess <= worst_excess) continue;
    worst = &period;
    worst_excess = excess;
  }
  return worst;
}

}  // namespace wmark
