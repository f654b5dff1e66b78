#include "report/page_data.hpp"

#include <algorithm>
#include <span>

#include "report/figures.hpp"

namespace wmark {
namespace {

constexpr size_t kMostBars = 180;
constexpr size_t kMostLagRanges = 48;
constexpr size_t kMostCohortRows = 15;
constexpr size_t kMostWindowRows = 5;
constexpr size_t kMostSettingsRows = 100;

void write_exact(JsonWriter& json, std::string_view name, const Totals& totals) {
  json.key(name).begin_object().key("events").number(totals.events);
  json.key("amount").text(totals.amount.to_string()).end_object();
}

// Exact points of the curve, spaced by a ratio, since it is drawn on a log scale.
Curve slider_stops(const Tuning& tuning) {
  constexpr Duration kStopsPerFold = 64;
  Curve stops;
  for (const CurvePoint& point : tuning.whole.curve) {
    const Duration last = stops.empty() ? -1 : stops.back().lateness;
    if (point.lateness > last + last / kStopsPerFold || point.lateness == tuning.whole.needed ||
        point.late.events == 0) {
      stops.push_back(point);
    }
  }
  const Duration chosen = tuning.chosen.lateness;
  const auto place = std::ranges::lower_bound(stops, chosen, {}, &CurvePoint::lateness);
  if (place == stops.end() || place->lateness != chosen) stops.insert(place, tuning.chosen);
  return stops;
}

void write_page_curve(JsonWriter& json, const Report& report) {
  json.key("curve").begin_array();
  for (const CurvePoint& stop : report.has_curve() ? slider_stops(report.tuning) : Curve()) {
    json.begin_object().key("lateness").duration(stop.lateness);
    write_exact(json, "late", stop.late);
    json.key("restated").number(stop.restated).end_object();
  }
  json.end_array();
}

void write_page_lags(JsonWriter& json, const Tuning& tuning) {
  write_lag_percentiles(json, tuning.whole.lags);
  json.key("lags").begin_array();
  for (const LagRange& range : lag_ranges(tuning.whole.lags, kMostLagRanges)) {
    json.begin_object().key("from").duration(range.from).key("to").duration(range.to);
    json.key("events").number(range.events).end_object();
  }
  json.end_array().key("sample").begin_array();
  for (const SampledEvent& event : tuning.sample) {
    const auto since = [&](Time time) { return time == kNoTime ? kNoTime : event.arrival - time; };
    json.begin_array()
        .time(event.arrival)
        .duration(since(event.time))
        .duration(since(event.watermark));
    json.duration(event.overdue).end_array();
  }
  json.end_array();
}

void write_page_periods(JsonWriter& json, std::string_view name, const std::vector<Period>& periods,
                        const Zone& zone) {
  json.key(name).begin_array();
  for (const Period& period : periods) {
    json.begin_object().key("start").time(period.span.start);
    json.key("from").text(zone.rfc3339(period.span.start));
    json.key("to").text(zone.rfc3339(period.span.end));
    write_exact(json, "sealed", period.sealed);
    write_exact(json, "late", period.late);
    write_exact(json, "backfill", period.backfill);
    write_exact(json, "missed", period.missed);
    write_exact(json, "now", period.sealed + period.change());
    json.end_object();
  }
  json.end_array();
}

void write_page_cohorts(JsonWriter& json, const Tuning& tuning) {
  json.key("cohort_count").number(std::ssize(tuning.cohorts)).key("cohorts").begin_array();
  const size_t shown = std::min(kMostCohortRows, tuning.cohorts.size());
  for (const auto& [outcome, profile] : std::span(tuning.cohorts).first(shown)) {
    json.begin_object().key("name").text(
        shortened(describe_key(outcome.key, tuning.cohort_fields)));
    json.key("events").number(outcome.events).key("late").number(outcome.late.events);
    json.key("meets_target").boolean(tuning.meets_target(outcome));
    json.key("needed").duration(profile.needed).end_object();
  }
  json.end_array();
}

void write_page_history(JsonWriter& json, const Report& report) {
  const JobHistory& history = *report.history;
  json.key("history").begin_object();
  write_exact(json, "backfill", history.backfill);
  write_exact(json, "late", history.corrected);
  json.key("backfilled_windows").number(history.backfilled_windows).key("settings").begin_array();
  const size_t shown = std::min(kMostSettingsRows, history.settings.size());
  for (const SettingsRecord& record : std::span(history.settings).last(shown)) {
    const Settings& settings = record.settings;
    json.begin_object().key("lateness").duration(settings.lateness);
    json.key("policy")
        .text(name_of(settings.policy))
        .key("reason")
        .text(shortened(record.reason, 400));
    if (record.changed_at != kNoTime) {
      json.key("at").text(report.zone().rfc3339(floor_to(record.changed_at, kSecond)));
    }
    if (settings.until) json.key("until").text(report.zone().rfc3339(*settings.until));
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string page_data(const Report& report) {
  return json_text({}, [&](JsonWriter& json) {
    const Tuning& tuning = report.tuning;
    const Zone zone = report.zone();
    json.begin_object().key("zone").text(zone.name());
    json.key("lateness").duration(tuning.chosen.lateness);
    json.key("target").number(tuning.target.percent).key("events").number(tuning.total.events);
    json.key("windows").number(std::ssize(tuning.periods));
    json.key("restated").number(std::ssize(report.restated));
    json.key("affected").number(tuning.chosen.restated);
    json.key("has_amounts").boolean(report.has_amounts());
    write_exact(json, "late", tuning.chosen.late);
    write_page_curve(json, report);
    write_page_lags(json, tuning);
    write_page_periods(json, "periods", gather_periods(tuning.periods, kMostBars), zone);
    write_page_periods(json, "most_changed", report.most_changed(kMostWindowRows), zone);
    write_page_cohorts(json, tuning);
    if (report.history) write_page_history(json, report);
    json.end_object();
  });
}

}  // namespace wmark
