#pragma once

#include <absl/container/node_hash_map.h>

#include <span>
#include <vector>

#include "core/batch.hpp"
#include "core/serial.hpp"
#include "core/totals.hpp"
#include "engine/windows/selection_vector.hpp"
#include "engine/windows/slice_cache.hpp"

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
  WindowAudit(const WindowAudit&) = delete;
  WindowAudit& operator=(const WindowAudit&) = delete;
  ~WindowAudit() = default;

  // `watermarks[i]` is the watermark before event i.
  void add(const Events& events, std::span<const Watermark> watermarks);

  [[nodiscard]] std::vector<WindowAccount> accounts() const;  // In order of time.

  // For a stream that is read in pieces; see commands/audits.hpp.
  void save(SerialWriter& out);
  void merge(SerialReader& in);

 private:
  Windowing windowing_;
  bool sums_amounts_;
  absl::node_hash_map<Time, WindowAccount> accounts_;
  SliceCache<WindowAccount*> recent_{windowing_};
  SelectionVector rows_;
};

}  // namespace wmark
