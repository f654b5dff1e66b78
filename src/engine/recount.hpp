#pragma once

#include <string>
#include <vector>

#include "engine/kept_row.hpp"

namespace wmark {

struct RecountedWindow {
  Window window;
  Totals before;
  Totals after;
  int64_t groups_changed = 0;
  std::vector<std::string> groups_removed;  // The texts of Keys.

  [[nodiscard]] bool is_emptied() const { return before.events > 0 && after.events == 0; }
};

struct RecountFacts {
  int64_t generation = 0;  // A job's backfills are counted from 1.
  int64_t events = 0;
  uint64_t digest = 0;  // Of the events' ids and times, whatever their order.
  bool all_have_ids = true;
  bool has_repeated_ids = false;
};

// An operator's part in a backfill: it counts a sealed range afresh, and restates what differs.
// The functions are called in this order.
class Recount {
 public:
  Recount() = default;
  Recount(const Recount&) = delete;
  Recount& operator=(const Recount&) = delete;
  virtual ~Recount() = default;

  // The range that was asked for, narrowed to whole windows.
  [[nodiscard]] virtual Window range() const = 0;
  // Takes every event of that range, in any order.
  virtual void add(const Events& events) = 0;
  virtual RecountFacts finish() = 0;

  // The windows that now have events.
  [[nodiscard]] virtual std::vector<Window> windows() const = 0;
  [[nodiscard]] virtual bool restates(Window window) const = 0;
  // Publishes a correction for each group whose recount differs from its latest row.
  virtual RecountedWindow restate(Window window, LatestRows latest) = 0;

  // Makes later events meet the recounted state. Without it, the job has not had this backfill.
  virtual void keep() = 0;
};

}  // namespace wmark
