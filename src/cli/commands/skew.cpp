#include "audit/lag_histogram.hpp"
#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void run_skew(const Arguments& arguments, Console& console) {
  const AuditRequest request = read_audit_request(arguments, console, {.ingest = Need::required});
  LagHistogram histogram;
  const auto count_lags = [&](const Events& events, std::span<const Watermark>) {
    for (size_t row = events.begin; row < events.end; ++row) {
      histogram.add(events.batch->ingest_time[row] - events.batch->event_time[row]);
    }
  };
  const StreamFacts facts = run_audit(request.job, count_lags, console.environment);
  const LagDistribution lags = std::move(histogram).finish();

  if (request.style.format != OutputFormat::json) {
    Table table(console.out, request.style,
                {"events", "out_of_order", "min_lag", "max_lag", "p50_lag", "p95_lag"});
    table.number(facts.events).number(facts.out_of_order).duration(lags.min()).duration(lags.max());
    table.duration(lags.percentile(50)).duration(lags.percentile(95)).finish_as_list();
    return;
  }
  JsonWriter json(console.out, request.style);
  json.begin_object();
  json.key("events").number(facts.events).key("out_of_order").number(facts.out_of_order);
  json.key("min_lag").duration(lags.min()).key("max_lag").duration(lags.max());
  json.key("p50_lag").duration(lags.percentile(50)).key("p95_lag").duration(lags.percentile(95));
  json.end_object();
}

}  // namespace

Command skew_command() {
  return {.name = "skew",
          .summary = "Measure how long events take to arrive, and how many are out of order",
          .positionals = {"FILE..."},
          .description = "Lag is ingest time minus event time. Percentiles are exact.",
          .example = "wm skew events.jsonl",
          .groups = audit_flags(),
          .run = run_skew};
}

}  // namespace wmark
