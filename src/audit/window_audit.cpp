#include "audit/window_audit.hpp"

#include <algorithm>
#include <array>

#include "core/overflow.hpp"

namespace wmark {

void WindowAudit::add(const Events& events, std::span<const Watermark> watermarks) {
  // A table's long batch spans several windows, so split it to keep most rows on the fast path.
  if (constexpr size_t kRun = 512; events.size() > 4 * kRun) {
    for (size_t at = 0; at < events.size(); at += kRun) {
      const size_t rows = std::min(kRun, events.size() - at);
      add({events.batch, events.begin + at, events.begin + at + rows},
          watermarks.subspan(at, rows));
    }
    return;
  }
  const Time* const times = &events.batch->event_time[events.begin];
  const Decimal* const amounts = sums_amounts_ ? &events.batch->numbers[0][events.begin] : nullptr;
  const auto amount_of = [=](size_t row) { return amounts != nullptr ? amounts[row] : Decimal(); };

  const auto account_at = [&](Time time) -> auto& {
    return recent_.at(time, [&](const Windowing::Slice& slice) { return &accounts_[slice.from]; });
  };
  const auto [usual, usual_account] = account_at(SelectionVector::usual_time(events));
  rows_.sort(events, watermarks, usual, usual.end);

  Totals sum = usual_account->sealed;
  const auto count_in = [&](Totals& totals, size_t row) __attribute__((always_inline)) {
    summing_event(*events.batch, events.begin + row, [&] { totals.count(amount_of(row)); });
  };
  for (const uint32_t row : rows_.usual()) count_in(sum, row);
  usual_account->sealed = sum;
  for (const uint32_t row : rows_.others()) {
    const auto& [window, account] = account_at(times[row]);
    const std::array<Totals*, 2> sides{&account->sealed, &account->late};
    count_in(*sides[watermarks[row].has_sealed(window.end) ? 1 : 0], row);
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
