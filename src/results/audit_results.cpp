#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"
#include "report/figures.hpp"
#include "report/tuning_output.hpp"
#include "results/printers.hpp"

// Each result has `write_json`, and `write_table` for both tables and CSV. Scripts compare the JSON
// of the six audit commands byte for byte.
namespace wmark {
namespace {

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

void write_table(const SkewResult& result, const Style& style, Output& out) {
  std::vector<std::string> headings = result.cohort_fields;
  headings.insert(headings.end(),
                  {"events", "out_of_order", "min_lag", "max_lag", "p50_lag", "p95_lag"});
  Table table(out, style, headings);
  if (result.cohort_fields.empty()) {
    add_skew_cells(table, result.whole);
    table.finish_as_list();
    return;
  }
  for (const Skew& cohort : result.cohorts)
    add_skew_cells(table.group(cohort.key, result.cohort_fields.size()), cohort);
  table.finish();
}

void write_json(const SkewResult& result, const Style& style, Output& out) {
  JsonWriter json(out, style);
  write_skew(json.begin_object(), result.whole);
  if (!result.cohort_fields.empty()) {
    json.key("cohorts").begin_array();
    for (const Skew& cohort : result.cohorts) {
      json.begin_object(true).key("group").group(cohort.key, result.cohort_fields);
      write_skew(json, cohort);
      json.end_object();
    }
    json.end_array();
  }
  json.end_object();
}

void write_table(const WatermarkResult& result, const Style& style, Output& out) {
  Table table(out, style, {"lateness", "max_event_time", "advances", "final_watermark"});
  table.duration(result.lateness).time(result.facts.newest).number(result.facts.advances);
  table.time(result.facts.final_watermark).finish_as_list();
}

void write_json(const WatermarkResult& result, const Style& style, Output& out) {
  const StreamFacts& facts = result.facts;
  JsonWriter json(out, style);
  json.begin_object().key("lateness").duration(result.lateness);
  json.key("max_event_time").time(facts.newest).key("advances").number(facts.advances);
  json.key("final_watermark").time(facts.final_watermark).end_object();
}

void write_table(const WindowsResult& result, const Style& style, Output& out) {
  Table table(out, style, {"window", "events", "amount"});
  for (const WindowAccount& account : result.accounts)
    table.time(account.start).number(account.total().events).number(account.total().amount);
  table.finish();
}

void write_json(const WindowsResult& result, const Style& style, Output& out) {
  JsonWriter json(out, style);
  json.begin_object().key("size").duration(result.size);
  json.key("count").number(std::ssize(result.accounts)).key("windows").begin_object();
  for (const WindowAccount& account : result.accounts)
    json.key(style.time(account.start)).totals(account.total());
  json.end_object().end_object();
}

// The events that were on time, and those that were late.
std::pair<int64_t, int64_t> verdicts_of(const LateResult& result) {
  std::pair<int64_t, int64_t> counts;
  for (const WindowAccount& account : result.accounts) {
    counts.first += account.sealed.events;
    counts.second += account.late.events;
  }
  return counts;
}

void print_late_cohorts(const std::vector<CohortOutcome>& cohorts,
                        const std::vector<std::string>& fields, const Style& style, Output& out) {
  std::vector<std::string> headings = fields;
  headings.insert(headings.end(), {"on_time", "late", "late_share"});
  Table table(out, style, headings);
  for (const auto& [key, events, late] : cohorts) {
    table.group(key, fields.size()).number(events - late.events).number(late.events);
    table.figure(style.format == OutputFormat::csv ? share_of(late.events, events).to_string()
                                                   : percent_of(late.events, events));
  }
  table.finish();
}

void write_late_cohorts(const std::vector<CohortOutcome>& cohorts,
                        const std::vector<std::string>& fields, JsonWriter& json) {
  json.key("cohorts").begin_array();
  for (const auto& [key, events, late] : cohorts) {
    json.begin_object(true).key("group").group(key, fields);
    json.key("on_time").number(events - late.events).key("late").number(late.events);
    json.key("late_share").number(share_of(late.events, events)).end_object();
  }
  json.end_array();
}

void write_table(const LateResult& result, const Style& style, Output& out) {
  if (result.cohort_fields.empty()) {
    Table table(out, style, {"window", "late"});
    for (const WindowAccount& account : result.accounts) {
      if (account.late.events > 0) table.time(account.start).number(account.late.events);
    }
    table.finish();
  } else {
    print_late_cohorts(result.cohorts, result.cohort_fields, style, out);
  }
  if (style.format == OutputFormat::csv) return;
  const auto [on_time, late] = verdicts_of(result);
  out.write("\n" + count_of(late, "event") + " late, " + with_thousands(on_time) + " on time\n");
}

void write_json(const LateResult& result, const Style& style, Output& out) {
  const auto [on_time, late] = verdicts_of(result);
  JsonWriter json(out, style);
  json.begin_object().key("size").duration(result.size).key("lateness").duration(result.lateness);
  json.key("on_time").number(on_time).key("late").number(late).key("late_by_window").begin_object();
  for (const WindowAccount& account : result.accounts) {
    if (account.late.events > 0) json.key(style.time(account.start)).number(account.late.events);
  }
  json.end_object();
  if (!result.cohort_fields.empty()) write_late_cohorts(result.cohorts, result.cohort_fields, json);
  json.end_object();
}

Totals counted_in(const WindowAccount& account, const AggResult& result) {
  return result.drops_late ? account.sealed : account.total();
}

void write_table(const AggResult& result, const Style& style, Output& out) {
  Table table(out, style,
              {"window", "events", "amount", result.drops_late ? "dropped" : "restated_by"});
  for (const WindowAccount& account : result.accounts) {
    const Totals counted = counted_in(account, result);
    table.time(account.start).number(counted.events).number(counted.amount);
    table.number(account.late.events);
  }
  table.finish();
}

void write_json(const AggResult& result, const Style& style, Output& out) {
  JsonWriter json(out, style);
  json.begin_object().key("policy").text(result.drops_late ? "drop" : "update");
  json.key("size").duration(result.size).key("lateness").duration(result.lateness);
  json.key("windows").begin_object();
  int64_t dropped = 0;
  for (const WindowAccount& account : result.accounts) {
    const Totals counted = counted_in(account, result);
    dropped += account.total().events - counted.events;
    if (counted.events > 0) json.key(style.time(account.start)).totals(counted);
  }
  json.end_object().key("dropped").number(dropped).key("restated").begin_array();
  for (const WindowAccount& account : result.accounts) {
    if (!result.drops_late && account.late.events > 0) json.text(style.time(account.start));
  }
  json.end_array().end_object();
}

void write_table(const CloseResult& result, const Style& style, Output& out) {
  Table table(out, style,
              {"window", "sealed_events", "sealed_amount", "delta_events", "delta_amount",
               "final_events", "final_amount"});
  for (const WindowAccount& account : result.accounts) {
    table.time(account.start).number(account.sealed.events).number(account.sealed.amount);
    table.change(Decimal::whole(account.late.events)).change(account.late.amount);
    table.number(account.total().events).number(account.total().amount);
  }
  table.finish();
}

void write_json(const CloseResult& result, const Style& style, Output& out) {
  JsonWriter json(out, style);
  json.begin_object().key("size").duration(result.size);
  json.key("lateness").duration(result.lateness).key("sealed").begin_object();
  for (const WindowAccount& account : result.accounts) {
    json.key(style.time(account.start)).totals(account.sealed);
  }
  json.end_object().key("corrections").begin_array();
  for (const WindowAccount& account : result.accounts) {
    if (account.late.events == 0) continue;
    json.begin_object(true).key("window").text(style.time(account.start));
    json.key("delta_events").number(account.late.events);
    json.key("delta_amount").number(account.late.amount).end_object();
  }
  json.end_array().key("final").begin_object();
  for (const WindowAccount& account : result.accounts) {
    json.key(style.time(account.start)).totals(account.total());
  }
  json.end_object().end_object();
}

void write_table(const TuneResult& result, const Style& style, Output& out) {
  if (style.format == OutputFormat::csv) {
    write_tuning_csv(result.tuning, style, out);
  } else {
    draw_tuning(result.tuning, result.command, style, out);
  }
}

void write_json(const TuneResult& result, const Style& style, Output& out) {
  write_tuning_json(result.tuning, result.command, style, out);
}

}  // namespace

void print(const AuditResult& result, const Presentation& presentation, Console& console) {
  const Style& style = presentation.style;
  std::visit(
      [&](const auto& one) {
        style.format == OutputFormat::json ? write_json(one, style, console.out)
                                           : write_table(one, style, console.out);
      },
      result);
}

}  // namespace wmark
