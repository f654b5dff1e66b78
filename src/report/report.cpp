#include "report/report.hpp"

#include <algorithm>

namespace wmark {

bool Report::has_amounts() const {
  return std::ranges::any_of(tuning.periods, [](const Period& window) {
    return window.sealed.amount != Decimal() || window.all_late().amount != Decimal() ||
           window.backfill.amount != Decimal();
  });
}

std::vector<Period> Report::most_changed(size_t most) const {
  const auto size_of_change = [](const Period& window) {
    const Totals change = window.change();
    return std::tuple(change.amount.abs(), std::abs(change.events), window.missed.amount.abs(),
                      window.missed.events, -window.span.end);
  };
  std::vector<Period> changed(most);
  const auto end = std::ranges::partial_sort_copy(tuning.periods, changed, std::greater(),
                                                  size_of_change, size_of_change);
  changed.erase(end.out, changed.end());
  std::erase_if(changed, [](const Period& window) {
    return window.all_late() == Totals() && window.backfill == Totals();
  });
  return changed;
}

void apply_policy(Report& report) {
  const bool drops = report.policy != Policy::update;
  if (drops) report.dropped = report.tuning.chosen.late;
  for (Period& window : report.tuning.periods) {
    if (drops) std::swap(window.late, window.missed);
    if (window.late.events > 0) report.restated.push_back(window.span.start);
  }
}

}  // namespace wmark
