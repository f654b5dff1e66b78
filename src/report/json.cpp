#include "report/documents.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

void write_history(JsonWriter& json, const JobHistory& history) {
  json.key("watermark").time(history.watermark).key("backfill").totals(history.backfill);
  json.key("backfilled_windows").number(history.backfilled_windows).key("settings").begin_array();
  for (const SettingsChange& change : history.settings) {
    json.begin_object(true).key("at").time(change.at).key("lateness").duration(change.lateness);
    json.key("policy").text(change.policy).key("reason").text(change.reason);
    json.key("until").time(change.until).end_object();
  }
  json.end_array();
}

void write_report_cohorts(JsonWriter& json, const Report& report) {
  json.key("cohorts").begin_array();
  for (const auto& [outcome, profile] : report.tuning.cohorts) {
    write_cohort_group(json.begin_object(true), report.tuning.cohort_fields, outcome.key);
    write_late_share(json, outcome.events, outcome.late);
    json.key("meets_target").boolean(report.tuning.meets_target(outcome));
    if (report.has_curve()) json.key("lateness").duration(profile.needed);
    json.end_object();
  }
  json.end_array();
}

void write_report(JsonWriter& json, const Report& report) {
  const Tuning& tuning = report.tuning;
  const bool has_size = report.windows.size > 0;
  json.begin_object().key("source").text(report.source);
  json.key("size").duration(has_size ? report.windows.size : kNoTime);
  json.key("lateness").duration(tuning.chosen.lateness).key("policy").text(report.policy);
  json.key("windows").number(std::ssize(tuning.periods));
  write_late_share(json, tuning.total.events, tuning.chosen.late);
  json.key("on_time").number(tuning.total.events - tuning.chosen.late.events);
  json.key("dropped").number(report.dropped.events);
  json.key("dropped_amount").number(report.dropped.amount);
  json.key("future").number(report.future).key("bad").number(report.bad);
  // A ledger's lags are those of late events, and would mislead under these names.
  const LagDistribution unknown;
  write_lag_percentiles(json, report.history ? unknown : tuning.whole.lags);
  json.key("target").number(tuning.target.share());
  json.key("restated").begin_array();
  for (const Time start : report.restated) json.text(in_seconds(start).to_string());
  json.end_array();
  if (report.history) {
    write_history(json, *report.history);
  } else {
    const bool advises = tuning.total.events > 0;
    json.key("amount").number(tuning.total.amount).key("out_of_order").number(report.out_of_order);
    json.key("advised_lateness").duration(advises ? tuning.whole.needed : kNoTime);
    write_curve(json, advises ? tuning.whole.curve : Curve());
  }
  if (!tuning.cohort_fields.empty()) write_report_cohorts(json, report);
  json.end_object();
}

}  // namespace

std::string report_json(const Report& report) {
  return json_text({.indents = true}, [&](JsonWriter& json) { write_report(json, report); });
}

}  // namespace wmark
