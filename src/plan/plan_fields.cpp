#include "plan/plan_fields.hpp"

#include <charconv>
#include <concepts>
#include <map>

#include "core/text.hpp"

namespace wmark {
namespace {

// Each `each_member` calls `visit(tag, member)` for every member of one struct. The writer and the
// reader share these, so a new member is one line here. A tag must never be renamed or reused.
void each_member(Column& column, auto visit) {
  visit("name", column.name);
  visit("type", column.type);
  visit("is_default", column.is_default);
}

void each_member(SourcePlan& source, auto visit) {
  visit("event_time", source.event_time);
  visit("ingest_time", source.ingest_time);
  visit("amount", source.amount);
  visit("id", source.id);
  visit("columns", source.columns);
  visit("optional", source.optional);
  visit("time_unit", source.time_unit);
  visit("time_patterns", source.time_patterns);
  visit("zone", source.zone);
  visit("decimal_mark", source.decimal_mark);
  visit("currency", source.currency);
  visit("quote", source.quote);
  visit("encoding", source.encoding);
  visit("unnest", source.unnest);
  visit("order_by", source.order_by);
  visit("keeps_order", source.keeps_order);
}

void each_member(WatermarkPlan& watermark, auto visit) {
  visit("lateness", watermark.lateness);
  visit("partition_by", watermark.partition_by);
  visit("partitions", watermark.partitions);
  visit("idle_timeout", watermark.idle_timeout);
  visit("max_future", watermark.max_future);
  visit("advances_by_file", watermark.advances_by_file);
  visit("replays", watermark.replays);
}

void each_member(Aggregate& aggregate, auto visit) {
  visit("kind", aggregate.kind);
  visit("field", aggregate.field);
  visit("label", aggregate.label);
}

void each_member(DeduplicateStage& stage, auto visit) {
  visit("source", stage.source);
  visit("on", stage.on);
  visit("within", stage.within);
}

void each_member(FixedWindowsStage& stage, auto visit) {
  visit("size", stage.size);
  visit("slide", stage.slide);
  visit("step", stage.step);
  visit("offset", stage.offset);
  visit("restates_steps", stage.restates_steps);
  visit("by", stage.aggregation.by);
  visit("aggregates", stage.aggregation.aggregates);
}

void each_member(SessionsStage& stage, auto visit) {
  visit("gap", stage.gap);
  visit("by", stage.aggregation.by);
  visit("aggregates", stage.aggregation.aggregates);
}

void each_member(IntervalJoinStage& stage, auto visit) {
  visit("left_on", stage.on[0]);
  visit("right_on", stage.on[1]);
  visit("least", stage.least);
  visit("most", stage.most);
  visit("is_outer", stage.is_outer);
  visit("left_carried", stage.carried[0]);
  visit("right_carried", stage.carried[1]);
}

void each_member(Plan& plan, auto visit) {
  visit("sources", plan.sources);
  visit("watermark", plan.watermark);
  visit("policy", plan.policy);
  visit("horizon", plan.horizon);
  visit("zone", plan.zone);
  visit("stages", plan.stages);
}

// In the order of Stage's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Stage>> kStageNames{
    "deduplicate", "fixed_windows", "sessions", "interval_join"};

constexpr auto names_for(bool) { return Names<bool, 2>{{{"false", false}, {"true", true}}}; }
constexpr auto names_for(TimeUnit) { return kTimeUnitNames; }
constexpr auto names_for(DecimalMark) { return kDecimalMarkNames; }
constexpr auto names_for(QuoteStyle) { return kQuoteStyleNames; }
constexpr auto names_for(Policy) { return kPolicyNames; }
constexpr auto names_for(Column::Type) {
  using enum Column::Type;
  return Names<Column::Type, 3>{{{"time", time}, {"number", number}, {"text", text}}};
}
constexpr auto names_for(Aggregate::Kind) {
  Names<Aggregate::Kind, Aggregate::kKindNames.size()> names;
  for (size_t kind = 0; kind < names.size(); ++kind)
    names[kind] = {Aggregate::kKindNames[kind], static_cast<Aggregate::Kind>(kind)};
  return names;
}

template <typename T>
concept Named = std::is_enum_v<T> || std::same_as<T, bool>;

std::string member_tag(const std::string& owner, std::string_view member) {
  return (owner.empty() ? "" : owner + ".").append(member);
}

std::string element_tag(const std::string& list, size_t index) {
  return list + "[" + std::to_string(index) + "]";
}

class FieldWriter {
 public:
  explicit FieldWriter(PlanFields& fields) : fields_(fields) {}

  template <typename T>
  void write(const std::string& tag, T& value) {
    if constexpr (Named<T>) {
      fields_.emplace_back(tag, name_in(names_for(value), value));
    } else if constexpr (std::integral<T>) {
      fields_.emplace_back(tag, std::to_string(value));
    } else {
      each_member(value, [&](const char* name, auto& part) { write(member_tag(tag, name), part); });
    }
  }
  void write(const std::string& tag, std::string& text) { fields_.emplace_back(tag, text); }
  void write(const std::string& tag, Zone& zone) { fields_.emplace_back(tag, zone.name()); }
  // No number, name or zone is empty, so an empty value means none.
  template <typename T>
  void write(const std::string& tag, std::optional<T>& value) {
    value ? write(tag, *value) : static_cast<void>(fields_.emplace_back(tag, ""));
  }
  template <typename T>
  void write(const std::string& tag, std::vector<T>& list) {
    for (size_t index = 0; index < list.size(); ++index)
      write(element_tag(tag, index), list[index]);
  }
  void write(const std::string& tag, Stage& stage) {
    fields_.emplace_back(tag, kStageNames[stage.index()]);
    std::visit([&](auto& kind) { write(tag, kind); }, stage);
  }

 private:
  PlanFields& fields_;
};

// Removes each field that it reads, so that those which are left are the unknown ones.
class FieldReader {
 public:
  explicit FieldReader(const PlanFields& fields) : unread_(fields.begin(), fields.end()) {}

  template <typename T>
  void read(const std::string& tag, T& value) {
    if constexpr (Named<T>) {
      const auto text = take(tag);
      if (!text) return;
      const auto named = value_in(names_for(value), *text);
      if (!named) refuse_value(tag, *text);
      value = *named;
    } else if constexpr (std::integral<T>) {
      const auto text = take(tag);
      if (!text) return;
      const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
      if (error != std::errc() || end != text->data() + text->size()) refuse_value(tag, *text);
    } else {
      each_member(value, [&](const char* name, auto& part) { read(member_tag(tag, name), part); });
    }
  }
  void read(const std::string& tag, std::string& text) { text = take(tag).value_or(text); }
  void read(const std::string& tag, Zone& zone) { zone = Zone(*take(tag)); }
  template <typename T>
  void read(const std::string& tag, std::optional<T>& value) {
    const auto field = unread_.find(tag);
    if (field == unread_.end()) return;
    if (field->second.empty()) {
      unread_.erase(field);
      value.reset();
    } else {
      read(tag, value.emplace());
    }
  }
  template <typename T>
  void read(const std::string& tag, std::vector<T>& list) {
    for (size_t index = 0; has_prefix(element_tag(tag, index)); ++index)
      read(element_tag(tag, index), list.emplace_back());
  }
  void read(const std::string& tag, Stage& stage) {
    choose_stage(take(tag).value_or(""), stage);
    std::visit([&](auto& kind) { read(tag, kind); }, stage);
  }

  std::optional<std::string> take(const std::string& tag) {
    auto field = unread_.extract(tag);
    return field ? std::optional(std::move(field.mapped())) : std::nullopt;
  }

  void check_all_were_read() const {
    if (!unread_.empty()) throw UnknownInPlan("the field " + in_quotes(unread_.begin()->first));
  }

 private:
  [[noreturn]] static void refuse_value(const std::string& tag, const std::string& text) {
    throw UnknownInPlan("the value " + in_quotes(text) + " for " + tag);
  }

  template <size_t Index = 0>
  static void choose_stage(const std::string& name, Stage& stage) {
    if constexpr (Index == kStageNames.size()) {
      throw UnknownInPlan("the stage " + in_quotes(name));
    } else if (name == kStageNames[Index]) {
      stage.emplace<Index>();
    } else {
      choose_stage<Index + 1>(name, stage);
    }
  }

  [[nodiscard]] bool has_prefix(const std::string& prefix) const {
    const auto next = unread_.lower_bound(prefix);
    return next != unread_.end() && next->first.starts_with(prefix);
  }

  std::map<std::string, std::string> unread_;
};

}  // namespace

PlanFields fields_of(const Plan& plan) {
  PlanFields fields{{"version", std::to_string(kPlanVersion)}};
  Plan copy = plan;  // `each_member` serves the reader too, so it takes no const.
  FieldWriter(fields).write("", copy);
  return fields;
}

Plan plan_from(const PlanFields& fields) {
  FieldReader reader(fields);
  const std::string version = reader.take("version").value_or("");
  if (version != std::to_string(kPlanVersion))
    throw UnknownInPlan("the version " + in_quotes(version));
  Plan plan;
  reader.read("", plan);
  reader.check_all_were_read();
  if (const std::string obstacle = why_not_runnable(plan); !obstacle.empty())
    throw UnknownInPlan(obstacle);
  return plan;
}

}  // namespace wmark
