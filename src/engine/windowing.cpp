#include "engine/windowing.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace wmark {
namespace {

Duration stride_of(const WindowSpec& spec) {
  const Duration stride = std::max(spec.slide, spec.step);
  return stride > 0 ? stride : spec.size;
}

WindowSpec checked(WindowSpec spec) {
  const auto require = [](bool holds, const std::string& problem) {
    if (!holds) throw Error(ErrorKind::usage, problem);
  };
  require(spec.size > 0, "--size must be above zero");
  require(spec.slide == 0 || spec.step == 0, "give --slide or --step, not both");
  require(spec.slide <= spec.size, "--slide must be no longer than --size");
  require(spec.step == 0 || spec.size % spec.step == 0, "--size must be a multiple of --step");
  const Duration stride = stride_of(spec);
  const int64_t windows = (spec.size + stride - 1) / stride;
  require(windows <= kMaxWindowsPerEvent, "each event would fall in " +
                                              count_of(windows, "window") + "; the limit is " +
                                              with_thousands(kMaxWindowsPerEvent));
  if (!spec.zone) return spec;
  for (const Duration length : {spec.size, stride}) {
    require(length < kDay || length % kDay == 0,
            "with --tz, a length above one day must be whole days, and " + format_duration(length) +
                " is not");
  }
  return spec;
}

}  // namespace

Windowing::Windowing(WindowSpec spec)
    : spec_(checked(std::move(spec))),
      is_hopping_(spec_.slide > 0 && spec_.slide < spec_.size),
      hops_by_local_days_(spec_.zone && spec_.slide % kDay == 0),
      // Hops that start within the day keep their full length, whatever the day's.
      periods_(spec_.size, spec_.offset,
               is_hopping_ && !hops_by_local_days_ ? std::nullopt : spec_.zone),
      steps_(stride_of(spec_), spec_.offset, spec_.zone) {}

Duration Windowing::stride() const { return stride_of(spec_); }

std::string Windowing::describe(Window window) const {
  const Zone zone = spec_.zone.value_or(Zone());
  return "the window from " + zone.rfc3339(window.start) + " to " + zone.rfc3339(window.end);
}

Window Windowing::hop_from(Time start) const {
  return {start,
          hops_by_local_days_ ? steps_.add_days(start, spec_.size / kDay) : start + spec_.size};
}

Window Windowing::first_hop_after(Time time) const {
  // Local days may be short or long, so with them the search starts early.
  const Duration margin = hops_by_local_days_ ? 2 * kDay : 0;
  Window hop = hop_from(steps_.cell_of(time - spec_.size - margin).end);
  while (hop.end <= time) hop = hop_from(steps_.cell_of(hop.start).end);
  return hop;
}

Window Windowing::last_holding(Time time) const {
  return is_hopping_ ? hop_from(steps_.cell_of(time).start) : periods_.cell_of(time);
}

Windowing::Slice Windowing::slice_of(Time time) const {
  const Window step = steps_.cell_of(time);
  Slice slice{step.start, step.end, first_after(time), last_holding(time)};
  if (is_hopping_) {
    slice.from = std::max(slice.from, hop_from(steps_.cell_of(slice.first.start - 1).start).end);
    slice.to = std::min(slice.to, slice.first.end);
  }
  return slice;
}

}  // namespace wmark
