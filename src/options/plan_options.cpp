#include "options/plan_options.hpp"

#include <algorithm>

#include "core/sides.hpp"
#include "core/text.hpp"
#include "engine/watermark_tracker.hpp"
#include "engine/windowing.hpp"
#include "input/bytes/recoded_bytes.hpp"

namespace wmark {
namespace {

std::vector<std::string> without_repeats(const std::vector<std::string>& names) {
  std::vector<std::string> kept;
  for (const std::string& name : names) {
    if (std::ranges::find(kept, name) == kept.end()) kept.push_back(name);
  }
  return kept;
}

SourcePlan read_new_source(const Arguments& arguments) {
  SourcePlan source;
  // With --tz, a time that names no zone could be in that one or in UTC.
  if (arguments.has("tz")) source.zone.reset();
  return read_source(arguments, std::move(source));
}

// Adds the source, and its deduplication if it has one.
void add_source(const Arguments& arguments, Plan& plan) {
  plan.sources.push_back(read_new_source(arguments));
  if (!arguments.has("dedupe")) return;
  DeduplicateStage stage{plan.sources.size() - 1, arguments.list("dedupe")};
  if (arguments.has("dedupe-within"))
    stage.within = arguments.duration("dedupe-within", Arguments::Least::above_zero);
  plan.stages.emplace_back(std::move(stage));
}

// Reads what does not depend on the kind of job, once the plan has its sources and stages.
void finish_plan(const Arguments& arguments, std::optional<Duration> default_max_future,
                 Plan& plan) {
  if (arguments.has("dedupe-within") && plan.find<DeduplicateStage>() == nullptr)
    throw_usage("--dedupe-within needs --dedupe");
  plan.zone = arguments.zone("tz");
  plan.watermark = {
      .partition_by = arguments.text("partition-by", ""),
      .partitions = arguments.list("partitions"),
      .idle_timeout =
          arguments.duration_or_off("idle-timeout", Arguments::Least::above_zero, std::nullopt),
      .max_future =
          arguments.duration_or_off("max-future", Arguments::Least::zero, default_max_future),
      .advances_by_file =
          arguments.choice<bool>("advance", {{"event", false}, {"file", true}}, false),
      .replays = arguments.has("replay")};
  if (!plan.watermark.partitions.empty() && plan.watermark.partition_by.empty() &&
      std::ranges::none_of(arguments.positionals, &InputSource::is_topic)) {
    throw_usage("--partitions needs --partition-by");
  }
  declare_columns(plan);
}

void finish_stream_plan(const Arguments& arguments, Plan& plan) {
  finish_plan(arguments, kDefaultMaxFuture, plan);
  plan.watermark.lateness = arguments.duration("lateness", Arguments::Least::zero);
  plan.policy = arguments.choice("policy", kPolicyNames).value_or(Policy::update);
  plan.horizon = arguments.duration_or_off("horizon", Arguments::Least::zero, std::nullopt);
}

Aggregation read_aggregation(const Arguments& arguments) {
  Aggregation aggregation{without_repeats(arguments.list("by"))};
  for (size_t kind = 0; kind < Aggregate::kKindNames.size(); ++kind) {
    for (const std::string& field : without_repeats(arguments.list(Aggregate::kKindNames[kind])))
      aggregation.aggregates.push_back({static_cast<Aggregate::Kind>(kind), field});
  }
  return aggregation;
}

Stage read_window_stage(const Arguments& arguments) {
  const Duration gap = arguments.duration("gap", Arguments::Least::above_zero, 0);
  if (gap > 0 && (arguments.has("size") || arguments.has("slide") || arguments.has("step") ||
                  arguments.has("offset"))) {
    throw_usage(
        "sessions have no fixed length, so --gap goes without --size, --slide, --step and "
        "--offset");
  }
  const WindowSpec windows = gap > 0 ? WindowSpec() : read_windows(arguments);
  const bool restates_steps = arguments.has("restate-steps");
  if (restates_steps && windows.step == 0) throw_usage("--restate-steps needs --step");
  if (gap > 0) return SessionsStage{gap, read_aggregation(arguments)};
  return FixedWindowsStage{windows.size,   windows.slide,  windows.step,
                           windows.offset, restates_steps, read_aggregation(arguments)};
}

// The options as they apply to one side: --right-amount stands in for --amount.
Arguments arguments_of_side(Arguments arguments, size_t side) {
  for (const char* name : {"on", "event-time", "ingest-time", "amount", "id", "dedupe", "unnest"}) {
    const std::string own = std::string(kSideNames[side]) + "-" + name;
    if (arguments.has(own)) arguments.values[name] = arguments.all(own);
  }
  arguments.require("on");
  return arguments;
}

IntervalJoinStage read_join_stage(const Arguments& arguments,
                                  const std::array<Arguments, 2>& sides) {
  arguments.require("between");
  const std::vector<std::string> bounds = arguments.list("between");
  const auto least = parse_duration(bounds.front());
  const auto most = parse_duration(bounds.back());
  if (bounds.size() != 2 || !least || !most || least.value > most.value) {
    arguments.refuse("between",
                     "is not two durations, the lesser first, such as --between=-5s,10m");
  }
  IntervalJoinStage join{{sides[0].list("on"), sides[1].list("on")},
                         least.value,
                         most.value,
                         arguments.has("outer"),
                         {arguments.list("left-fields"), arguments.list("right-fields")}};
  if (join.on[0].size() != join.on[1].size())
    throw_usage("the two sides must be joined on as many fields");
  for (const std::string& field : join.on[0]) {
    constexpr std::array kOwnKeys{"kind", "cause", "event_time", "amount",
                                  "left", "right", "pair",       "watermark"};
    if (std::ranges::find(kOwnKeys, field) != kOwnKeys.end()) {
      throw_usage("a join's rows have their own " + in_quotes(field) +
                  ", so it cannot be the left key");
    }
  }
  return join;
}

}  // namespace

Plan read_run_plan(const Arguments& arguments) {
  Stage windows = read_window_stage(arguments);
  Plan plan;
  add_source(arguments, plan);
  plan.stages.push_back(std::move(windows));
  finish_stream_plan(arguments, plan);
  return plan;
}

Plan read_join_plan(const Arguments& arguments) {
  const std::array sides{arguments_of_side(arguments, 0), arguments_of_side(arguments, 1)};
  IntervalJoinStage join = read_join_stage(arguments, sides);
  Plan plan;
  for (const Arguments& side : sides) add_source(side, plan);
  plan.stages.emplace_back(std::move(join));
  finish_stream_plan(arguments, plan);
  return plan;
}

Plan read_audit_plan(const Arguments& arguments, std::optional<Duration> default_max_future) {
  Plan plan;
  add_source(arguments, plan);
  finish_plan(arguments, default_max_future, plan);
  return plan;
}

SourcePlan read_source(const Arguments& arguments, SourcePlan source) {
  for (const auto& [name, column] :
       {std::pair("event-time", &source.event_time), std::pair("ingest-time", &source.ingest_time),
        std::pair("amount", &source.amount), std::pair("id", &source.id)}) {
    if (arguments.has(name)) *column = {arguments.text(name), column->type};
  }
  if (arguments.has("optional")) source.optional = arguments.list("optional");
  if (std::ranges::count(source.optional, source.event_time.name) > 0)
    throw_usage("every event needs its time, so that field cannot be --optional");

  if (const auto unit = arguments.choice("time-unit", kTimeUnitNames)) source.time_unit = unit;
  if (arguments.has("time-pattern")) source.time_patterns = arguments.all("time-pattern");
  if (arguments.has("input-tz")) source.zone = arguments.zone("input-tz");
  if (const auto mark = arguments.choice("decimal-mark", kDecimalMarkNames))
    source.decimal_mark = mark;
  if (const auto quote = arguments.choice("quote", kQuoteStyleNames)) source.quote = quote;
  source.unnest = arguments.text("unnest", source.unnest);
  source.currency = arguments.text("currency", source.currency);
  if (parse_amount(source.currency + "1", DecimalMark::point).value.currency != source.currency)
    arguments.refuse("currency", "is not a currency sign, such as $ or €");
  source.encoding = arguments.text("encoding", source.encoding);
  if (arguments.has("encoding") && !is_known_encoding(source.encoding))
    arguments.refuse("encoding", "is not an encoding; `iconv -l` lists them");
  source.order_by = arguments.text("order-by", source.order_by);
  source.keeps_order |= arguments.has("keep-order");
  return source;
}

WindowSpec read_windows(const Arguments& arguments) {
  using enum Arguments::Least;
  return Windowing({arguments.duration("size", above_zero),
                    arguments.duration("slide", above_zero, 0),
                    arguments.duration("step", above_zero, 0), arguments.duration("offset", any, 0),
                    arguments.zone("tz")})
      .spec();
}

}  // namespace wmark
