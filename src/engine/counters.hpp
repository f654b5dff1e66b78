#pragma once

#include <cstdint>
#include <string>

#include "core/serial.hpp"
#include "core/totals.hpp"

namespace wmark {

// What became of every record that a job has read.
struct Counters {
  int64_t on_time = 0;
  Totals late;         // `late` and `dropped` are summed with Totals::tally.
  Totals dropped;      // A subset of `late`.
  int64_t future = 0;  // Also counted as on time or late.
  int64_t duplicates = 0;
  int64_t bad = 0;
  // The sum of on-time and late amounts, for `wm verify`. Wrapping is harmless to that comparison.
  UInt128 amount_units = 0;
  int64_t future_in_a_row = 0;  // The current run of consecutive events from the future.

  [[nodiscard]] int64_t read() const { return on_time + late.events + duplicates + bad; }

  friend Counters operator-(const Counters& now, const Counters& before) {
    const auto since = [](Totals later, const Totals& earlier) {
      later.tally({-earlier.events, earlier.amount.is_null() ? earlier.amount : -earlier.amount});
      return later;
    };
    return {now.on_time - before.on_time,           since(now.late, before.late),
            since(now.dropped, before.dropped),     now.future - before.future,
            now.duplicates - before.duplicates,     now.bad - before.bad,
            now.amount_units - before.amount_units, now.future_in_a_row};
  }

  void save(SerialWriter& out) const {
    out.integer(on_time);
    out.totals(late);
    out.totals(dropped);
    for (const int64_t count : {future, duplicates, bad}) out.integer(count);
    out.decimal(Decimal::from_units(static_cast<Int128>(amount_units)));
    out.integer(future_in_a_row);
  }

  static Counters restored(SerialReader& in) {
    return {in.integer(),
            in.totals(),
            in.totals(),
            in.integer(),
            in.integer(),
            in.integer(),
            static_cast<UInt128>(in.decimal().units()),
            in.integer()};
  }
};

// "read 7: 5 on time, 2 late (amount 80), 0 dropped"
[[nodiscard]] std::string describe_counters(const Counters& counters);

}  // namespace wmark
