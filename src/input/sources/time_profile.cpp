#include "input/sources/time_profile.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace wmark {
namespace {

constexpr size_t kMostBuckets = 256;

Duration width_after(Duration width) {
  constexpr std::array kWidths{5 * kSecond,  15 * kSecond, kMinute,   5 * kMinute,
                               15 * kMinute, kHour,        6 * kHour, kDay};
  return width < kDay ? *std::ranges::upper_bound(kWidths, width) : width * 2;
}

}  // namespace

void TimeProfile::find_bucket(Time time) {
  // Most files leave no bucket empty, so the distance in time gives the place.
  if (last_ < buckets_.size()) {
    const size_t guess =
        last_ + static_cast<size_t>(floor_div(time - buckets_[last_].start, width_));
    if (guess < buckets_.size() && buckets_[guess].start <= time &&
        time - width_ < buckets_[guess].start) {
      last_ = guess;
      return;
    }
  }
  while (buckets_.size() >= kMostBuckets) widen_to(width_after(width_));
  const Time start = floor_to(time, width_);
  auto bucket = std::ranges::lower_bound(buckets_, start, {}, &Bucket::start);
  if (bucket == buckets_.end() || bucket->start != start) bucket = buckets_.insert(bucket, {start});
  last_ = static_cast<size_t>(bucket - buckets_.begin());
}

void TimeProfile::widen_to(Duration width) {
  width_ = width;
  for (const Bucket& narrow : std::exchange(buckets_, {})) {
    const Time start = floor_to(narrow.start, width);
    if (buckets_.empty() || buckets_.back().start != start) buckets_.push_back({start});
    buckets_.back().hash += narrow.hash;
  }
}

bool TimeProfile::has_any_in(Time from, Time to) const {
  const auto first = std::ranges::upper_bound(buckets_, from - width_, {}, &Bucket::start);
  return first != buckets_.end() && first->start < to;
}

void TimeProfile::erase(Time from, Time to) {
  std::erase_if(buckets_, [&](const Bucket& bucket) {
    return bucket.start >= from && bucket.start + width_ <= to;
  });
}

void TimeProfile::save(SerialWriter& out) const {
  out.integer(width_);
  out.integer(std::ssize(buckets_));
  Time previous = 0;
  for (const Bucket& bucket : buckets_) {
    out.integer((bucket.start - std::exchange(previous, bucket.start)) / width_);
    out.integer(static_cast<int32_t>(bucket.hash));
  }
}

void TimeProfile::restore(SerialReader& in) {
  width_ = in.integer();
  Time start = 0;
  for (int64_t left = in.integer(); left > 0; --left)
    buckets_.push_back({start += in.integer() * width_, static_cast<uint32_t>(in.integer())});
}

}  // namespace wmark
