#include "audit/window_audit.hpp"

#include <algorithm>
#include <array>

namespace wmark {

void WindowAudit::add(const Events& events, std::span<const Watermark> watermarks) {
  const Time* const times = &events.batch->event_time[events.begin];
  const Decimal* const amounts = sums_amounts_ ? &events.batch->numbers[0][events.begin] : nullptr;
  const auto amount_of = [=](size_t row) { return amounts != nullptr ? amounts[row] : Decimal(); };

  // Most events are on time for one window. Which ones cannot be predicted, so they are sorted out
  // without a branch, and then summed without a look-up.
  const size_t middle = events.size() / 2;
  const Window usual = windowing_.first_after(
      *std::max_element(times + middle, times + std::min(middle + 4, events.size())));
  usual_rows_.resize(events.size());
  other_rows_.resize(events.size());
  uint32_t* next_usual = usual_rows_.data();
  uint32_t* next_other = other_rows_.data();
  for (uint32_t row = 0; row < watermarks.size(); ++row) {
    const int is_usual = int{usual.holds(times[row])} & int{!watermarks[row].has_sealed(usual.end)};
    *next_usual = *next_other = row;
    next_usual += is_usual;
    next_other += 1 - is_usual;
  }

  Totals& usual_totals = accounts_[usual.start].sealed;
  Totals sum = usual_totals;
  for (const uint32_t row : std::span(usual_rows_.data(), next_usual)) sum.count(amount_of(row));
  usual_totals = sum;
  for (const uint32_t row : std::span(other_rows_.data(), next_other)) {
    const Window window = windowing_.first_after(times[row]);
    WindowAccount& account = accounts_[window.start];
    const std::array<Totals*, 2> sides{&account.sealed, &account.late};
    sides[watermarks[row].has_sealed(window.end) ? 1 : 0]->count(amount_of(row));
  }
}

std::vector<WindowAccount> WindowAudit::accounts() const {
  std::vector<WindowAccount> in_order;
  in_order.reserve(accounts_.size());
  for (const auto& [start, account] : accounts_)
    in_order.push_back({start, account.sealed, account.late});
  std::ranges::sort(in_order, {}, &WindowAccount::start);
  return in_order;
}

}  // namespace wmark
