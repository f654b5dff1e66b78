#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "core/text.hpp"
#include "output/table.hpp"
#include "report/figures.hpp"
#include "report/tuning_output.hpp"

namespace wmark {
namespace {

// How many of `steps` a value fills. Anything above zero shows.
size_t steps_filled(double value, double most, size_t steps) {
  if (value <= 0) return 0;
  return std::max<size_t>(1, static_cast<size_t>(value / most * static_cast<double>(steps)));
}

std::string text_bar(int64_t value, int64_t most, size_t columns) {
  constexpr std::array<std::string_view, 8> kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const size_t eighths =
      steps_filled(static_cast<double>(value), static_cast<double>(most), columns * 8);
  std::string bar;
  for (size_t whole = 0; whole < eighths / 8; ++whole) bar += "█";
  return bar.append(kEighths[eighths % 8]);
}

class TuningDrawing {
 public:
  TuningDrawing(const Tuning& tuning, const Style& style, Output& out)
      : tuning_(tuning),
        style_(style),
        out_(out),
        events_(tuning.total.events),
        chosen_(format_duration(tuning.chosen.lateness)),
        target_(tuning.target.percent.to_string() + "%") {}

  void advice() {
    const CurvePoint& chosen = tuning_.chosen;
    line(style_.bold(fmt::format("Use a lateness of {}.", chosen_)));
    line(fmt::format("It is the least that keeps {} of the {} on time.", target_,
                     count_of(events_, "event")));
    if (chosen.lateness > 0)
      line(fmt::format("Each result waits {} past its window's end.", chosen_));
    if (chosen.late.events == 0) {
      line("No event is late.");
    } else {
      line(fmt::format("Still late: {}.", losses(chosen)));
      const Duration all = tuning_.whole.covering_all();
      const std::string more = ", which is " + format_duration(all - chosen.lateness) + " more";
      line(fmt::format("Covering the worst event would take {}{}.", format_duration(all),
                       chosen.lateness > 0 ? more : ""));
    }
    if (const auto& current = tuning_.current) {
      line(fmt::format("Today's {} {} the target. Late: {}.", format_duration(current->lateness),
                       tuning_.target.is_met(current->late.events, events_) ? "meets" : "misses",
                       losses(*current)));
    }
  }

  void lags() {
    const LagDistribution& lags = tuning_.whole.lags;
    heading("How long events take to arrive");
    if (lags.events() == 0) {
      line("Unknown, since no event has an ingest time; name its field with --ingest-time.");
      return;
    }
    const std::vector<LagRange> ranges = lag_ranges(lags, 12);
    const int64_t most = std::ranges::max(ranges, {}, &LagRange::events).events;
    Table table(out_, style_, {"lag under", "events", "share", ""});
    for (const LagRange& range : ranges) {
      table.duration(range.to).number(range.events).figure(percent_of(range.events, lags.events()));
      table.text(text_bar(range.events, most, 36));
    }
    table.finish();
    line(fmt::format("p50 {}, p95 {}, p99 {}, max {}", format_duration(lags.percentile(50)),
                     format_duration(lags.percentile(95)), format_duration(lags.percentile(99)),
                     format_duration(lags.max())));
  }

  void curve() {
    const int64_t most = tuning_.whole.curve.front().late.events;
    if (most == 0) return;
    heading("What each lateness leaves late");
    Table table(out_, style_, {"lateness", "on time", "late", "late amount", "restated", ""});
    for (const auto& [lateness, point] : landmarks()) {
      table.duration(lateness).figure(percent_of(events_ - point.late.events, events_));
      table.number(point.late.events).number(point.late.amount).number(point.restated);
      std::string bar = text_bar(point.late.events, most, 20);
      if (lateness == tuning_.chosen.lateness) bar += " ← advised";
      if (tuning_.current && lateness == tuning_.current->lateness) bar += " ← today";
      table.text(std::string(trim(bar)));
    }
    table.finish();
  }

  void over_time() {
    constexpr std::array<std::string_view, 9> kLevels{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const std::vector<Period> periods = gather_periods(tuning_.periods, kMostTuningPeriods);
    const Period* const burst = worst_burst(periods);
    if (burst == nullptr) return;
    const auto share = [](const Period& period) {
      return share_of(period.late.events, period.events()).approximate();
    };
    const Period& highest = *std::ranges::max_element(periods, {}, share);
    heading(fmt::format("Late share over time at {} (█ is {})", chosen_,
                        percent_of(highest.late.events, highest.events())));
    std::string levels;
    for (const Period& period : periods) {
      levels += kLevels[steps_filled(share(period), share(highest), kLevels.size() - 1)];
    }
    line(levels);
    line(style_.time(periods.front().span.start) + " to " + style_.time(periods.back().span.end));
    line(fmt::format(
        "Largest burst: {} of {} ({}) in the {} from {}.", with_thousands(burst->late.events),
        count_of(burst->events(), "event"), percent_of(burst->late.events, burst->events()),
        format_duration(burst->span.end - burst->span.start), style_.time(burst->span.start)));
  }

  void cohorts() {
    constexpr size_t kMostShown = 12;
    const TunedCohort* const slowest = tuning_.slowest();
    if (slowest == nullptr) return;
    heading(fmt::format("Cohorts at {}, worst first", chosen_));
    Table table(out_, style_, {"cohort", "events", "late", "on time", "p95 lag", "needs"});
    const size_t shown = std::min(kMostShown, tuning_.cohorts.size());
    for (const auto& [outcome, profile] : std::span(tuning_.cohorts).first(shown)) {
      table.text(name_of(outcome)).number(outcome.events).number(outcome.late.events);
      table.figure(percent_of(outcome.events - outcome.late.events, outcome.events));
      table.duration(profile.lags.percentile(95)).duration(profile.needed);
    }
    table.finish();
    if (const auto rest = static_cast<int64_t>(tuning_.cohorts.size() - shown); rest > 0) {
      line(fmt::format("and {} more, which --format json lists", with_thousands(rest)));
    }
    const int64_t missing = std::ranges::count_if(
        tuning_.cohorts, [&](const auto& cohort) { return !tuning_.meets_target(cohort.outcome); });
    if (missing == 0) {
      line("Every cohort meets the target.");
      return;
    }
    line(style_.bold(fmt::format(
        "The whole meets the target, but {} {}.", name_of(tuning_.cohorts.front().outcome),
        missing == 1 ? "misses it" : "and " + count_of(missing - 1, "other") + " miss it")));
    line(fmt::format("The slowest, {}, needs {}.", name_of(slowest->outcome),
                     format_duration(slowest->profile.needed)));
  }

  void settings(const std::string& command) {
    heading("To use it");
    line("  " + command);
    line("In Flink, set the watermark's bound, not allowedLateness:");
    line("  " + flink_setting(tuning_.chosen.lateness));
  }

 private:
  void line(const std::string& text) { out_.write(text + '\n'); }
  void heading(const std::string& text) { line('\n' + style_.bold(text)); }

  [[nodiscard]] std::string name_of(const CohortOutcome& cohort) const {
    return shortened(describe_key(cohort.key, tuning_.cohort_fields), 60);
  }

  [[nodiscard]] std::string losses(const CurvePoint& point) const {
    return fmt::format("{} ({}), amount {}, in {}", count_of(point.late.events, "event"),
                       percent_of(point.late.events, events_),
                       with_thousands(point.late.amount.to_string()),
                       count_of(point.restated, "window"));
  }

  // The points at which the late events have halved again, and those that the advice names.
  [[nodiscard]] std::map<Duration, CurvePoint> landmarks() const {
    constexpr int kMostHalvings = 9;
    const Curve& curve = tuning_.whole.curve;
    std::map<Duration, CurvePoint> points{{curve.back().lateness, curve.back()},
                                          {tuning_.chosen.lateness, tuning_.chosen}};
    if (tuning_.current) points.emplace(tuning_.current->lateness, *tuning_.current);
    for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
      const int64_t most = curve.front().late.events >> halvings;
      const auto point = std::ranges::partition_point(
          curve, [=](const CurvePoint& at) { return at.late.events > most; });
      points.emplace(point->lateness, *point);
    }
    return points;
  }

  const Tuning& tuning_;
  const Style& style_;
  Output& out_;
  int64_t events_;
  std::string chosen_;
  std::string target_;
};

}  // namespace

void draw_tuning(const Tuning& tuning, const std::string& command, const Style& style,
                 Output& out) {
  if (tuning.total.events == 0) {
    out.write("The input has no events, so there is no lateness to advise.\n");
    return;
  }
  TuningDrawing drawing(tuning, style, out);
  drawing.advice();
  drawing.lags();
  drawing.curve();
  drawing.over_time();
  drawing.cohorts();
  drawing.settings(command);
}

}  // namespace wmark
