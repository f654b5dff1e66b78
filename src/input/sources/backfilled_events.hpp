#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "core/serial.hpp"
#include "core/zone.hpp"

namespace wmark {

// Which of a file's events a backfill has accounted for, so that `wm run` passes over exactly
// those. For each range of event time it keeps an offset: events of that range before the offset
// are accounted for.
class BackfilledEvents {
 public:
  // In place of an offset: some of that range's events were counted, but it is unknown which.
  static constexpr int64_t kInDoubt = -1;

  void set(Time from, Time to, int64_t offset) {
    if (to <= from) return;
    const int64_t after = offset_at(to);
    offsets_.erase(offsets_.lower_bound(from), offsets_.upper_bound(to));
    if (offset_at(from) != offset) offsets_[from] = offset;
    if (after != offset) offsets_[to] = after;
  }

  [[nodiscard]] bool empty() const { return offsets_.empty(); }
  [[nodiscard]] bool has(Time time, int64_t offset) const { return offset < offset_at(time); }

  // "from A to B", which holds all that is in doubt; or "".
  [[nodiscard]] std::string doubt() const {
    const auto is_in_doubt = [](const auto& step) { return step.second == kInDoubt; };
    const auto first = std::ranges::find_if(offsets_, is_in_doubt);
    if (first == offsets_.end()) return "";
    const auto after_last = std::find_if(offsets_.rbegin(), offsets_.rend(), is_in_doubt).base();
    const Zone utc;
    return "from " + utc.rfc3339(first->first) + " to " + utc.rfc3339(after_last->first);
  }

  void save(SerialWriter& out) const {
    out.integer(std::ssize(offsets_));
    for (const auto& [from, offset] : offsets_) {
      out.integer(from);
      out.integer(offset);
    }
  }

  void restore(SerialReader& in) {
    for (int64_t left = in.integer(); left > 0; --left) {
      const Time from = in.integer();
      offsets_[from] = in.integer();
    }
  }

 private:
  [[nodiscard]] int64_t offset_at(Time time) const {
    const auto later = offsets_.upper_bound(time);
    return later == offsets_.begin() ? 0 : std::prev(later)->second;
  }

  std::map<Time, int64_t> offsets_;  // Each holds from its time until the next.
};

}  // namespace wmark
