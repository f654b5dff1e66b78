// The requests of the commands whose first argument is a ledger. Most open it here, since their
// options are read in its job's zone and against its job's fields.
#include <algorithm>

#include "job/compile.hpp"
#include "ledger/ledger_file.hpp"
#include "options/input_options.hpp"
#include "options/output_options.hpp"
#include "options/plan_options.hpp"
#include "options/readers.hpp"
#include "report/explanation.hpp"

namespace wmark {
namespace {

const std::string& ledger_path_in(const Arguments& arguments) {
  return arguments.positionals[0].name;
}

TimeRange read_range(const Arguments& arguments, const Zone& zone) {
  const TimeRange range{arguments.time("from", zone).value_or(kNoTime),
                        arguments.time("to", zone).value_or(kNever)};
  if (range.to <= range.from) throw_usage("--to must be after --from");
  return range;
}

// A table on a terminal, with times in the job's zone.
Style read_ledger_style(const Arguments& arguments, const Output& out, const Ledger& ledger) {
  Style style = read_style(arguments, out, OutputFormat::table);
  style.zone = ledger.shape().zone();
  return style;
}

std::string read_save_path(const Arguments& arguments) {
  std::string path = arguments.text("save", "-");
  if (path.empty() || is_kafka(path)) arguments.refuse("save", "is not the name of a file");
  for (const std::string& own : files_of_ledger(ledger_path_in(arguments))) {
    if (path != "-" && stamp_of(path).is_same_file(stamp_of(own)))
      arguments.refuse("save", "would replace the ledger; give another name");
  }
  return path;
}

size_t read_explained_value(const Arguments& arguments, const Ledger& ledger) {
  const std::vector<std::string> names = ledger.shape().value_names();
  if (!arguments.has("value")) return main_value_of(ledger);
  const auto value =
      static_cast<size_t>(std::ranges::find(names, arguments.text("value")) - names.begin());
  if (value == names.size())
    arguments.refuse("value", "is not one of the job's; " + list_fields(names));
  if (!ledger.shape().has_delta(value)) {
    arguments.refuse("value",
                     "is not a count or a sum, so its change cannot be split by cause; the JSON "
                     "gives it before and after");
  }
  return value;
}

HealthLimits read_health_limits(const Arguments& arguments) {
  HealthLimits limits;
  limits.max_lag = arguments.duration_or_off("max-lag", Arguments::Least::zero, std::nullopt);
  limits.recent = arguments.duration("recent", Arguments::Least::above_zero, limits.recent);
  if (arguments.has("max-late")) limits.max_late_percent = arguments.percent("max-late");
  return limits;
}

}  // namespace

Invocation read_show(const Arguments& arguments, const Console& console) {
  using enum ShowQuery::View;
  const auto ledger = std::make_shared<Ledger>(ledger_path_in(arguments));
  const Zone zone = ledger->shape().zone();
  const ShowQuery query{arguments.choice<ShowQuery::View>("view",
                                                          {{"latest", latest},
                                                           {"sealed", sealed},
                                                           {"corrections", corrections},
                                                           {"missed", missed},
                                                           {"open", open}},
                                                          latest),
                        arguments.time("as-of", zone).value_or(kNever), read_range(arguments, zone),
                        GroupFilter(arguments.all("where"), ledger->shape().by)};
  if (query.view == open && arguments.has("as-of"))
    throw_usage("open windows have no history, so no --as-of");

  const std::string rows_to = read_save_path(arguments);
  Style style = read_row_style(arguments, rows_to, console.out);
  style.zone = zone;
  return {LedgerRows{ledger, query}, {style, rows_to}};
}

Invocation read_explain(const Arguments& arguments, const Console& console) {
  const auto ledger = std::make_shared<Ledger>(ledger_path_in(arguments));
  const Zone zone = ledger->shape().zone();
  const ExplainQuery query{
      arguments.time("since", zone), arguments.time("until", zone).value_or(kNever),
      read_range(arguments, zone), GroupFilter(arguments.all("where"), ledger->shape().by),
      read_explained_value(arguments, *ledger)};
  if (query.since && *query.since > query.until) throw_usage("--until must not be before --since");
  const Style style = read_ledger_style(arguments, console.out, *ledger);
  return {LedgerChanges{ledger, query, arguments.has("events")}, {style}};
}

Invocation read_backfill(const Arguments& arguments, const Console& console) {
  const Ledger ledger(ledger_path_in(arguments));
  for (const char* name : {"from", "to", "reason"}) arguments.require(name);
  if (std::ranges::any_of(arguments.positionals, &InputSource::is_topic)) {
    throw_usage(
        "backfill reads files, not topics; export the topic's values as JSON Lines first, and give "
        "that file");
  }
  BackfillJob job{.ledger_path = ledger_path_in(arguments),
                  .range = read_range(arguments, ledger.shape().zone()),
                  .reason = arguments.text("reason"),
                  .input = read_input(
                      arguments, {arguments.positionals.begin() + 1, arguments.positionals.end()}),
                  .bad_records = read_bad_records(arguments),
                  .is_dry_run = arguments.has("dry-run"),
                  .may_empty_windows = arguments.has("yes")};
  job.input.files.rotated = arguments.has("rotated");
  std::ranges::move(files_of_ledger(job.ledger_path), std::back_inserter(job.input.outputs));
  const SourcePlan source = read_source(arguments, ledger.plan().sources[0]);
  const Style style = read_ledger_style(arguments, console.out, ledger);
  return {BackfillRequest{
              compile_backfill(ledger, source, read_memory_limit(arguments), std::move(job)),
              ledger.shape().by},
          {style}};
}

Invocation read_status(const Arguments& arguments, const Console& console) {
  const HealthLimits limits = read_health_limits(arguments);
  const auto ledger = std::make_shared<Ledger>(ledger_path_in(arguments));
  const bool checks = arguments.has("check");
  // From cron, anything that is printed becomes mail.
  const bool is_silent = checks && !console.out.is_terminal() && !arguments.has("format");
  const Style style = read_ledger_style(arguments, console.out, *ledger);
  return {StatusRequest{ledger, limits, checks}, {style, is_silent ? "" : "-"}};
}

Invocation read_sources(const Arguments& arguments, const Console& console) {
  const Style style = read_style(arguments, console.out, OutputFormat::table);
  return {SourcesRequest{ledger_path_in(arguments)}, {style}};
}

Invocation read_verify(const Arguments& arguments, const Console& console) {
  const Style style = read_style(arguments, console.out, OutputFormat::table);
  return {VerifyRequest{ledger_path_in(arguments)}, {style}};
}

}  // namespace wmark
