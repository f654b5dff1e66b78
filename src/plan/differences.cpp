#include "plan/differences.hpp"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "core/sides.hpp"

namespace wmark {
namespace {

// One part of a plan, as the flag that sets it. It has no value if the flag is not needed.
struct Spelling {
  std::string flag;
  std::optional<std::string> value;

  [[nodiscard]] std::string text(const std::string& prefix = "") const {
    if (!value) return "no --" + prefix + flag;
    return "--" + prefix + flag + (value->empty() ? "" : " " + *value);
  }
};

std::optional<std::string> unless_default(std::string text, std::string_view fallback = "") {
  return text == fallback ? std::nullopt : std::optional(std::move(text));
}

std::optional<std::string> spelled_list(const std::vector<std::string>& names) {
  return unless_default(absl::StrJoin(names, ","));
}

std::optional<std::string> spelled_length(Duration length) {
  return length == 0 ? std::nullopt : std::optional(format_duration(length));
}

std::optional<std::string> spelled_switch(bool is_on) {
  return is_on ? std::optional<std::string>("") : std::nullopt;
}

// Every plan gives the same flags in the same order, here and in `reading_of`.
std::vector<Spelling> definition_of(const Plan& plan) {
  const JobShape shape = shape_of(plan);
  const JoinShape join = shape.join.value_or(JoinShape());
  const std::string between = format_duration(join.least) + "," + format_duration(join.most);
  std::vector<Spelling> parts{{"size", spelled_length(shape.windows.size)},
                              {"slide", spelled_length(shape.windows.slide)},
                              {"step", spelled_length(shape.windows.step)},
                              {"offset", spelled_length(shape.windows.offset)},
                              {"tz", unless_default(plan.zone ? plan.zone->name() : "")},
                              {"restate-steps", spelled_switch(shape.restates_steps)},
                              {"gap", spelled_length(shape.gap)},
                              {"amount", shape.amount},
                              {"partition-by", unless_default(shape.partition_by)},
                              {"dedupe", unless_default(shape.dedupe)},
                              {"on", spelled_list(join.on)},
                              {"between", unless_default(shape.join ? between : "")},
                              {"outer", spelled_switch(join.is_outer)},
                              {"left-fields", spelled_list(join.carried[0])},
                              {"right-fields", spelled_list(join.carried[1])},
                              {"by", shape.join ? std::nullopt : spelled_list(shape.by)}};
  for (size_t kind = 0; kind < Aggregate::kKindNames.size(); ++kind) {
    std::vector<std::string> fields;
    for (const Aggregate& aggregate : shape.aggregates) {
      if (!shape.join && aggregate.kind == static_cast<Aggregate::Kind>(kind))
        fields.push_back(aggregate.field);
    }
    parts.push_back({std::string(Aggregate::kKindNames[kind]), spelled_list(fields)});
  }
  return parts;
}

// The currency, the order and the optional fields are left out, since they may change freely.
std::vector<Spelling> reading_of(const Plan& plan, size_t side) {
  const SourcePlan& source = plan.sources[side];
  const SourcePlan usual;
  const DeduplicateStage* own_dedupe = plan.deduplication_of(side);
  const auto* any_dedupe = plan.find<DeduplicateStage>();
  const auto* join = plan.find<IntervalJoinStage>();
  const auto named = [](const auto& names, const auto& value) {
    return value ? name_in(names, *value) : "";
  };
  return {{"on", join != nullptr ? spelled_list(join->on[side]) : std::nullopt},
          {"event-time", unless_default(source.event_time.name, usual.event_time.name)},
          {"ingest-time", unless_default(source.ingest_time.name, usual.ingest_time.name)},
          {"amount", unless_default(source.amount.name, usual.amount.name)},
          {"id", unless_default(source.id.name, usual.id.name)},
          {"time-unit", unless_default(named(kTimeUnitNames, source.time_unit))},
          {"time-pattern", spelled_list(source.time_patterns)},
          {"input-tz", unless_default(source.zone.value_or(Zone()).name(), Zone().name())},
          {"decimal-mark", unless_default(named(kDecimalMarkNames, source.decimal_mark))},
          {"quote", source.quote == QuoteStyle::doubled
                        ? std::nullopt
                        : unless_default(named(kQuoteStyleNames, source.quote))},
          {"encoding", unless_default(source.encoding)},
          {"unnest", unless_default(source.unnest)},
          {"dedupe", own_dedupe != nullptr ? spelled_list(own_dedupe->on) : std::nullopt},
          {"dedupe-within",
           spelled_length(any_dedupe != nullptr ? any_dedupe->within.value_or(0) : 0)}};
}

}  // namespace

std::string describe_difference(const Plan& recorded, const Plan& given) {
  const std::vector<Spelling> theirs = definition_of(recorded);
  const std::vector<Spelling> ours = definition_of(given);
  std::string added;  // What the ledger has is named before what only this run has.
  for (size_t part = 0; part < theirs.size(); ++part) {
    if (theirs[part].value == ours[part].value) continue;
    std::string text =
        fmt::format("it has {}, and this run has {}", theirs[part].text(), ours[part].text());
    if (theirs[part].value) return text;
    if (added.empty()) added = std::move(text);
  }
  return added;
}

std::string describe_reading_change(const Plan& recorded, const Plan& given) {
  const size_t last = given.sources.size() - 1;
  const std::array was{reading_of(recorded, 0), reading_of(recorded, last)};
  const std::array is{reading_of(given, 0), reading_of(given, last)};
  std::vector<std::string> changes;
  for (size_t part = 0; part < was[0].size(); ++part) {
    const bool sides_agree =
        was[0][part].value == was[1][part].value && is[0][part].value == is[1][part].value;
    for (size_t side = 0; side < (sides_agree ? 1 : 2); ++side) {
      const Spelling& before = was[side][part];
      const Spelling& after = is[side][part];
      // A migrated plan may not know the right side's key.
      if (before.value == after.value || (before.flag == "on" && !before.value)) continue;
      const std::string prefix = sides_agree ? "" : std::string(kSideNames[side]) + "-";
      changes.push_back(fmt::format("from {} to {}", before.text(prefix), after.text(prefix)));
    }
  }
  return absl::StrJoin(changes, ", ");
}

}  // namespace wmark
