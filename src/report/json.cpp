#include "report/documents.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

void write_history(JsonWriter& json, const JobHistory& history) {
  json.key("watermark").time(history.watermark).key("corrected").totals(history.corrected);
  json.key("backfill").totals(history.backfill);
  json.key("backfilled_windows").number(history.backfilled_windows).key("settings").begin_array();
  for (const SettingsRecord& record : history.settings) {
    const Settings& settings = record.settings;
    json.begin_object(true).key("changed_at").time(record.changed_at);
    json.key("lateness").duration(settings.lateness).key("policy").text(name_of(settings.policy));
    json.key("until").time(settings.until.value_or(kNoTime));
    json.key("reason").text(record.reason).end_object();
  }
  json.end_array();
}

void write_report_cohorts(JsonWriter& json, const Report& report) {
  json.key("cohorts").begin_array();
  for (const auto& [outcome, profile] : report.tuning.cohorts) {
    json.begin_object(true).key("group").group(outcome.key, report.tuning.cohort_fields);
    write_late_share(json, outcome.events, outcome.late);
    json.key("meets_target").boolean(report.tuning.meets_target(outcome));
    if (!report.history) json.key("lateness").duration(profile.needed);
    json.end_object();
  }
  json.end_array();
}

void write_report(JsonWriter& json, const Report& report) {
  const Tuning& tuning = report.tuning;

  json.begin_object().key("source").text(report.source);
  json.key("size").duration(report.windows.size);
  json.key("lateness").duration(tuning.chosen.lateness).key("policy").text(name_of(report.policy));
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
    write_curve(json, tuning.whole.curve);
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
