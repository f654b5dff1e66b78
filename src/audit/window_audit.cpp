#include "audit/window_audit.hpp"

#include <algorithm>

namespace wmark {

void WindowAudit::add(const Events& events, std::span<const Watermark> watermarks) {
  const Batch& batch = *events.batch;
  Window window;
  WindowAccount* account = nullptr;
  for (size_t row = events.begin; row < events.end; ++row) {
    const Time time = batch.event_time[row];
    if (account == nullptr || time < window.start || time >= window.end) {
      window = windowing_.first_after(time);
      account = &accounts_[window.start];
      account->start = window.start;
    }
    const bool is_late = watermarks[row - events.begin].has_sealed(window.end);
    (is_late ? account->late : account->sealed)
        .count(sums_amounts_ ? batch.numbers[0][row] : Decimal());
  }
}

std::vector<WindowAccount> WindowAudit::accounts() const {
  std::vector<WindowAccount> in_order;
  in_order.reserve(accounts_.size());
  for (const auto& [start, account] : accounts_) in_order.push_back(account);
  std::ranges::sort(in_order, {}, &WindowAccount::start);
  return in_order;
}

}  // namespace wmark
