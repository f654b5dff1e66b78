#include "report/tuning_output.hpp"

#include <fmt/core.h>

#include "output/json_writer.hpp"
#include "output/table.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

void write_tuned_cohorts(JsonWriter& json, const Tuning& tuning) {
  json.key("slowest");
  if (const TunedCohort* slowest = tuning.slowest()) {
    json.begin_object(true).key("group").group(slowest->outcome.key, tuning.cohort_fields);
    json.key("lateness").duration(slowest->profile.needed).end_object();
  } else {
    json.null();
  }
  json.key("cohorts").begin_array();
  for (const auto& [outcome, profile] : tuning.cohorts) {
    json.begin_object().key("group").group(outcome.key, tuning.cohort_fields);
    write_late_share(json, outcome.events, outcome.late);
    json.key("meets_target").boolean(tuning.meets_target(outcome));
    json.key("lateness").duration(profile.needed);
    json.key("lateness_for_all").duration(profile.covering_all());
    write_lag_percentiles(json, profile.lags);
    write_curve(json, profile.curve);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

std::string flink_setting(Duration lateness) {
  const bool is_whole = lateness % kSecond == 0;
  const int64_t count = lateness / (is_whole ? kSecond : kMillisecond);
  return fmt::format("WatermarkStrategy.forBoundedOutOfOrderness(Duration.{}({}{}))",
                     is_whole ? "ofSeconds" : "ofMillis", count, count > INT32_MAX ? "L" : "");
}

void write_tuning_json(const Tuning& tuning, const std::string& command, const Style& style,
                       Output& out) {
  const bool advises = tuning.total.events > 0;
  const auto advice = [=](Duration duration) { return advises ? duration : kNoTime; };
  const auto words = [=](const std::string& text) { return advises ? KeyPart(text) : KeyPart(); };
  const CurvePoint& chosen = tuning.chosen;

  JsonWriter json(out, style);
  json.begin_object().key("lateness").duration(advice(chosen.lateness));
  json.key("target").number(tuning.target.share());
  write_late_share(json, tuning.total.events, chosen.late);
  json.key("on_time").number(tuning.total.events - chosen.late.events);
  json.key("amount").number(tuning.total.amount).key("restated").number(chosen.restated);
  json.key("delay").duration(advice(chosen.lateness));
  json.key("lateness_for_all").duration(advice(tuning.whole.covering_all()));
  write_lag_percentiles(json, tuning.whole.lags);
  if (tuning.current) {
    write_curve_point(json.key("current").begin_object(true), *tuning.current);
    json.key("meets_target");
    json.boolean(tuning.target.is_met(tuning.current->late.events, tuning.total.events));
    json.end_object();
  }
  write_curve(json, advises ? tuning.whole.curve : Curve());
  json.key("over_time").begin_array();
  for (const Period& period : gather_periods(tuning.periods, kMostTuningPeriods)) {
    json.begin_object(true).key("from").time(period.span.start).key("to").time(period.span.end);
    write_late_share(json, period.events(), period.late);
    json.end_object();
  }
  json.end_array();
  if (!tuning.cohort_fields.empty()) write_tuned_cohorts(json, tuning);
  json.key("command").text_or_null(words(command));
  json.key("flink").text_or_null(words(flink_setting(chosen.lateness))).end_object();
}

void write_tuning_csv(const Tuning& tuning, const Style& style, Output& out) {
  Table table(out, style, {"lateness", "late", "late_amount", "restated"});
  if (tuning.total.events > 0) {
    for (const CurvePoint& point : tuning.whole.curve) {
      table.duration(point.lateness).number(point.late.events).number(point.late.amount);
      table.number(point.restated);
    }
  }
  table.finish();
}

}  // namespace wmark
