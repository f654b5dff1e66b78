#pragma once

#include <cstdint>
#include <vector>

#include "core/serial.hpp"
#include "core/time.hpp"

namespace wmark {

// The event times that a file gave, as a hash for each of up to 256 buckets of time. The hashes are
// sums, so they ignore order. They show where a corrected export has the same events as before.
class TimeProfile {
 public:
  struct Bucket {
    Time start = 0;
    uint32_t hash = 0;
  };

  [[nodiscard]] static uint32_t hash_of(Time time) {
    const uint64_t mixed = static_cast<uint64_t>(time + 1) * 0x9E3779B97F4A7C15;
    return static_cast<uint32_t>((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 >> 32) | 1U;
  }

  void add(Time time) {
    if (last_ >= buckets_.size() ||
        static_cast<uint64_t>(time - buckets_[last_].start) >= static_cast<uint64_t>(width_)) {
      find_bucket(time);
    }
    buckets_[last_].hash += hash_of(time);
  }

  // Widths are round, such as 5m or 1h, and each divides the next.
  [[nodiscard]] Duration width() const { return width_; }
  void widen_to(Duration width);
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }  // In order.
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
