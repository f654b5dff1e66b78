#pragma once

#include <cstdint>
#include <vector>

#include "core/serial.hpp"
#include "core/time.hpp"

namespace wmark {

// The events that a file gave, as a hash for each of up to 256 buckets of event time. The hashes
// are sums, so they ignore order. They show where a corrected export has the same events as before.
class TimeProfile {
 public:
  struct Bucket {
    Time start = 0;
    uint32_t hash = 0;
  };

  void add(Time time, uint64_t hash) {
    if (last_ >= buckets_.size() ||
        static_cast<uint64_t>(time - buckets_[last_].start) >= static_cast<uint64_t>(width_)) {
      find_bucket(time);
    }
    buckets_[last_].hash += static_cast<uint32_t>(hash);
  }

  // Widths are round, such as 5m or 1h, and each divides the next.
  [[nodiscard]] Duration width() const { return width_; }
  void widen_to(Duration width);
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }  // In order.
  // Whether any bucket reaches into [from, to).
  [[nodiscard]] bool has_any_in(Time from, Time to) const;
  // Drops the buckets that lie within [from, to).
  void erase(Time from, Time to);

  void save(SerialWriter& out) const;
  void restore(SerialReader& in);

 private:
  void find_bucket(Time time);

  Duration width_ = kSecond;
  std::vector<Bucket> buckets_;
  size_t last_ = 0;  // The one that the last event fell in.
};

}  // namespace wmark
