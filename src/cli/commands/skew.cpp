#include "audit/cohort_audits.hpp"
#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

Table skew_table(std::vector<std::string> headings, const Style& style, Output& out) {
  headings.insert(headings.end(),
                  {"events", "out_of_order", "min_lag", "max_lag", "p50_lag", "p95_lag"});
  return {out, style, headings};
}

void add_skew_cells(Table& table, const Skew& skew) {
  const LagDistribution& lags = skew.lags;
  table.number(lags.events()).number(skew.out_of_order).duration(lags.min()).duration(lags.max());
  table.duration(lags.percentile(50)).duration(lags.percentile(95));
}

void write_skew(JsonWriter& json, const Skew& skew) {
  const LagDistribution& lags = skew.lags;
  json.key("events").number(lags.events()).key("out_of_order").number(skew.out_of_order);
  json.key("min_lag").duration(lags.min()).key("max_lag").duration(lags.max());
  json.key("p50_lag").duration(lags.percentile(50)).key("p95_lag").duration(lags.percentile(95));
}

void run_skew(const Arguments& arguments, Console& console) {
  AuditRequest request = read_audit_request(arguments, console, {.ingest = Need::required});
  const std::vector<std::string> fields = arguments.list("by");
  CohortSkewAudit audit(add_cohort_column(fields, request.job), request.job.watermark.max_future);
  LagHistogram histogram;
  const auto count_lags = [&](const Events& events, std::span<const Watermark>) {
    for (size_t row = events.begin; row < events.end; ++row) {
      histogram.add(events.batch->ingest_time[row] - events.batch->event_time[row]);
    }
    audit.add(events);
  };
  AuditTally tally = AuditTally().with(histogram).with(audit);
  tally.begin_after = std::bind_front(&CohortSkewAudit::begin_after, &audit);
  const StreamFacts facts = run_audit(request.job, count_lags, console.environment, tally);
  const Skew whole{.out_of_order = facts.out_of_order, .lags = std::move(histogram).finish()};
  const std::vector<Skew> cohorts = std::move(audit).slowest_first();

  if (request.style.format != OutputFormat::json) {
    Table table = skew_table(fields, request.style, console.out);
    if (fields.empty()) {
      add_skew_cells(table, whole);
      table.finish_as_list();
      return;
    }
    for (const Skew& cohort : cohorts)
      add_skew_cells(table.group(cohort.key, fields.size()), cohort);
    table.finish();
    return;
  }
  JsonWriter json(console.out, request.style);
  write_skew(json.begin_object(), whole);
  if (!fields.empty()) {
    json.key("cohorts").begin_array();
    for (const Skew& cohort : cohorts) {
      json.begin_object(true).key("group").group(cohort.key, fields);
      write_skew(json, cohort);
      json.end_object();
    }
    json.end_array();
  }
  json.end_object();
}

}  // namespace

Command skew_command() {
  return {.name = "skew",
          .summary = "Measure how long events take to arrive, and how many are out of order",
          .positionals = {"FILE..."},
          .description = "Lag is ingest time minus event time. Percentiles are exact.",
          .example = "wm skew events.jsonl",
          .groups = cohort_audit_flags(),
          .run = run_skew};
}

}  // namespace wmark
