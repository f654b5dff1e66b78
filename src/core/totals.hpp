#pragma once

#include <cstdint>

#include "core/decimal.hpp"

namespace wmark {

// A number of events and the sum of their amounts.
struct Totals {
  int64_t events = 0;
  Decimal amount;

  void count(Decimal event_amount) { *this += {1, event_amount.or_zero()}; }

  // Adds without throwing, for statistics that must not stop a job. After an overflow, `amount`
  // stays null.
  void tally(const Totals& other) {
    Int128 units = 0;
    const bool is_known = !amount.is_null() && !other.amount.is_null() &&
                          !__builtin_add_overflow(amount.units(), other.amount.units(), &units);
    amount = is_known ? Decimal::from_units(units) : Decimal::null();
    events += other.events;
  }

  Totals& operator+=(const Totals& other) {
    amount += other.amount;  // It may throw, and then nothing has changed.
    events += other.events;
    return *this;
  }
  friend Totals operator+(Totals left, const Totals& right) { return left += right; }
  friend Totals operator-(Totals left, const Totals& right) {
    return left += {-right.events, -right.amount};
  }
  friend bool operator==(const Totals&, const Totals&) = default;
};

}  // namespace wmark
