#pragma once

#include <cstdint>

#include "core/decimal.hpp"

namespace wmark {

// A number of events and the sum of their amounts.
struct Totals {
  int64_t events = 0;
  Decimal amount;

  void count(Decimal event_amount) { *this += {1, event_amount.or_zero()}; }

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
