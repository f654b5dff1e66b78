#include "engine/late_rules.hpp"

#include <algorithm>

namespace wmark {

void LateRules::change(Policy policy, std::optional<Duration> horizon, Watermark watermark) {
  frozen_through_ = frozen_through(watermark);
  horizon_ = horizon;
  if (eras_.back().after == watermark.time) eras_.pop_back();
  if (eras_.empty() || eras_.back().policy != policy) eras_.push_back({watermark.time, policy});
}

Time LateRules::first_correctable(Watermark watermark) const {
  const auto era = std::ranges::find(eras_, Policy::update, &Era::policy);
  return std::max(frozen_through(watermark), era != eras_.end() ? era->after : watermark.time) + 1;
}

Time LateRules::first_changeable(const Windowing& windowing, Watermark watermark) const {
  const Time sealed = std::min(first_correctable(watermark) - 1, watermark.time);
  return sealed < -kTimeLimit ? kNoTime : windowing.first_after(sealed).start;
}

bool LateRules::applies(Policy policy, Time first_end, Time last_end) const {
  for (auto era = eras_.rbegin(); era != eras_.rend(); ++era) {
    if (era->policy == policy && last_end > era->after) return true;
    if (first_end > era->after) break;
  }
  return false;
}

void LateRules::save(SerialWriter& out, Watermark watermark) const {
  out.integer(frozen_through(watermark));
  out.integer(std::ssize(eras_));
  for (const Era& era : eras_) {
    out.integer(era.after);
    out.integer(static_cast<int64_t>(era.policy));
  }
}

void LateRules::restore(SerialReader& in) {
  frozen_through_ = in.integer();
  horizon_.reset();
  eras_.clear();
  for (int64_t left = in.integer(); left > 0; --left) {
    eras_.push_back({in.integer(), static_cast<Policy>(in.integer())});
  }
}

}  // namespace wmark
