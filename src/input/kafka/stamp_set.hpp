#pragma once

#include <algorithm>
#include <vector>

#include "core/serial.hpp"
#include "core/time.hpp"

namespace wmark {

// A set of record timestamps of bounded size. It has false positives, but no false negatives: the
// latest few are kept exactly, and every time before those is taken to be in it. Keeping several
// means that one timestamp from a fast clock does not cover all the time before it.
class StampSet {
 public:
  static constexpr size_t kMostExact = 32;

  [[nodiscard]] bool empty() const { return floor_ == kNoTime && latest_.empty(); }
  [[nodiscard]] bool contains(Time stamp) const {
    return stamp < floor_ || std::ranges::binary_search(latest_, stamp);
  }
  // Every earlier time is in the set. kNoTime while the set is exact.
  [[nodiscard]] Time floor() const { return floor_; }

  // It is quickest to add the latest first.
  void add(Time stamp) {
    if (contains(stamp)) return;
    latest_.insert(std::ranges::lower_bound(latest_, stamp), stamp);
    if (latest_.size() > kMostExact) add_all_before(latest_.front() + 1);
  }

  void add_all_before(Time time) {
    floor_ = std::max(floor_, time);
    latest_.erase(latest_.begin(), std::ranges::lower_bound(latest_, floor_));
  }

  void add(const StampSet& other) {
    add_all_before(other.floor_);
    for (const Time stamp : other.latest_) add(stamp);
  }

  void save(SerialWriter& out) const {
    out.integer(floor_);
    out.integer(std::ssize(latest_));
    for (const Time stamp : latest_) out.integer(stamp);
  }

  [[nodiscard]] static StampSet restored(SerialReader& in) {
    StampSet stamps;
    stamps.floor_ = in.integer();
    for (int64_t left = in.integer(); left > 0; --left) stamps.add(in.integer());
    return stamps;
  }

 private:
  Time floor_ = kNoTime;
  std::vector<Time> latest_;  // Ascending, and none is before `floor_`.
};

}  // namespace wmark
