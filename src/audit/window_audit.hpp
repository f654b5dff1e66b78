#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "audit/usual_rows.hpp"
#include "core/batch.hpp"
#include "core/serial.hpp"
#include "core/totals.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// What one window held when it sealed, and what came for it afterwards.
struct WindowAccount {
  Time start = 0;
  Totals sealed;
  Totals late;

  [[nodiscard]] Totals total() const { return sealed + late; }
};

// Keeps an account for each tumbling window.
class WindowAudit {
 public:
  // Without `sums_amounts`, batches need no amount column.
  WindowAudit(WindowSpec spec, bool sums_amounts)
      : windowing_(std::move(spec)), sums_amounts_(sums_amounts) {}

  // Each watermark is the one made by the events before its own.
  void add(const Events& events, std::span<const Watermark> watermarks);

  [[nodiscard]] std::vector<WindowAccount> accounts() const;  // In order of time.

  // See AuditTally.
  void save(SerialWriter& out);
  void merge(SerialReader& in);

 private:
  Windowing windowing_;
  bool sums_amounts_;
  absl::flat_hash_map<Time, WindowAccount> accounts_;
  UsualRows rows_;
};

}  // namespace wmark
