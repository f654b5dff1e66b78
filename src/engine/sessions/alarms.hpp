#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <queue>
#include <vector>

#include "core/time.hpp"

namespace wmark {

struct Alarm {
  Time time = 0;
  uint32_t group = 0;

  friend bool operator>(const Alarm& left, const Alarm& right) { return left.time > right.time; }
};

// Timers that say when to check a group's sessions again. Most sessions have been extended by then,
// so exact ordering would be wasted. Distant alarms are bucketed, and fire early, at the start of
// their bucket.
class Alarms {
 public:
  // About a hundred buckets cover `horizon`, but none is shorter than about a second.
  explicit Alarms(Duration horizon)
      : shift_(std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(horizon))) - 7, 20)) {
  }

  void add(Alarm alarm) {
    const Time start = alarm.time >> shift_ << shift_;
    if (start <= rung_through_) {
      near_.push(alarm);
      return;
    }
    std::vector<Alarm>& bucket = buckets_[start];
    if (bucket.empty()) starts_.push(start);
    bucket.push_back(alarm);
  }

  // The time of the next alarm, or kNever.
  [[nodiscard]] Time next() const {
    return std::min(near_.empty() ? kNever : near_.top().time,
                    starts_.empty() ? kNever : starts_.top());
  }

  // Replaces `rung` with the alarms that fire at or before `time`.
  void ring_through(Time time, std::vector<Alarm>& rung) {
    rung.clear();
    rung_through_ = time;
    for (; !near_.empty() && near_.top().time <= time; near_.pop()) rung.push_back(near_.top());
    for (; !starts_.empty() && starts_.top() <= time; starts_.pop()) {
      const std::vector<Alarm> bucket = std::move(buckets_.extract(starts_.top()).mapped());
      rung.insert(rung.end(), bucket.begin(), bucket.end());
    }
  }

 private:
  template <typename T>
  using EarliestFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

  int shift_;
  Time rung_through_ = kNoTime;
  EarliestFirst<Alarm> near_;
  EarliestFirst<Time> starts_;
  absl::flat_hash_map<Time, std::vector<Alarm>> buckets_;  // By their starts.
};

}  // namespace wmark
