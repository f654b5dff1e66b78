#include "report/report.hpp"

#include <algorithm>

namespace wmark {

bool Report::has_amounts() const {
  return std::ranges::any_of(tuning.periods, [](const Period& window) {
    return window.sealed.amount != Decimal() || window.late.amount != Decimal() ||
           window.backfill.amount != Decimal();
  });
}

std::vector<Period> Report::most_changed(size_t most) const {
  const auto size_of_change = [](const Period& window) {
    const Totals change = window.late + window.backfill;
    return std::tuple(change.amount.abs(), std::abs(change.events), -window.span.end);
  };
  std::vector<Period> changed(most);
  const auto end = std::ranges::partial_sort_copy(tuning.periods, changed, std::greater(),
                                                  size_of_change, size_of_change);
  changed.erase(end.out, changed.end());
  std::erase_if(changed, [](const Period& window) {
    return window.late == Totals() && window.backfill == Totals();
  });
  return changed;
}

void apply_policy(Report& report) {
  if (report.drops_late()) {
    report.dropped = report.tuning.chosen.late;
    return;
  }
  for (const Period& window : report.tuning.periods) {
    if (window.late.events > 0) report.restated.push_back(window.span.start);
  }
}

}  // namespace wmark
