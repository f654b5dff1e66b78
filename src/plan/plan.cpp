#include "plan/plan.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/text.hpp"

namespace wmark {
namespace {

const Aggregation* aggregation_of(const Plan& plan) {
  if (const auto* windows = plan.find<FixedWindowsStage>()) return &windows->aggregation;
  if (const auto* sessions = plan.find<SessionsStage>()) return &sessions->aggregation;
  return nullptr;
}

std::vector<Column> columns_named_for(const Plan& plan, size_t source) {
  std::vector<Column> columns;
  const auto add_texts = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) columns.push_back({name, Column::Type::text});
  };
  if (const DeduplicateStage* stage = plan.deduplication_of(source)) add_texts(stage->on);
  if (const Aggregation* aggregation = aggregation_of(plan)) {
    add_texts(aggregation->by);
    for (const Aggregate& aggregate : aggregation->aggregates) {
      const bool is_distinct = aggregate.kind == Aggregate::Kind::distinct;
      columns.push_back({aggregate.field, is_distinct ? Column::Type::text : Column::Type::number});
    }
  }
  if (const auto* join = plan.find<IntervalJoinStage>()) {
    add_texts(join->on.at(source));
    add_texts(join->carried.at(source));
  }
  if (!plan.watermark.partition_by.empty()) add_texts({plan.watermark.partition_by});
  return columns;
}

bool declares(const SourcePlan& source, const Column& wanted) {
  return std::ranges::any_of(source.columns, [&](const Column& column) {
    return column.name == wanted.name && column.type == wanted.type;
  });
}

}  // namespace

const DeduplicateStage* Plan::deduplication_of(size_t source) const {
  for (const Stage& stage : stages) {
    const auto* found = std::get_if<DeduplicateStage>(&stage);
    if (found != nullptr && found->source == source) return found;
  }
  return nullptr;
}

void declare_columns(Plan& plan) {
  for (size_t index = 0; index < plan.sources.size(); ++index) {
    SourcePlan& source = plan.sources[index];
    for (Column& column : columns_named_for(plan, index)) {
      if (!declares(source, column)) source.columns.push_back(std::move(column));
    }
  }
}

std::string why_not_runnable(const Plan& plan) {
  if (plan.stages.empty() || std::holds_alternative<DeduplicateStage>(plan.stages.back()))
    return "no last stage that publishes rows";
  const bool joins = std::holds_alternative<IntervalJoinStage>(plan.stages.back());
  if (plan.sources.size() != (joins ? 2 : 1))
    return count_of(std::ssize(plan.sources), "source") + " for its last stage";
  for (size_t index = 0; index + 1 < plan.stages.size(); ++index) {
    const auto* stage = std::get_if<DeduplicateStage>(&plan.stages[index]);
    if (stage == nullptr || stage->source >= plan.sources.size() ||
        stage != plan.deduplication_of(stage->source))
      return "a chain of stages that begins at stages[" + std::to_string(index) + "]";
  }
  for (size_t index = 0; index < plan.sources.size(); ++index) {
    for (const Column& column : columns_named_for(plan, index)) {
      if (!declares(plan.sources[index], column))
        return "an undeclared column " + in_quotes(column.name);
    }
  }
  return "";
}

JobShape shape_of(const Plan& plan) {
  JobShape shape{.windows = {.zone = plan.zone},
                 .amount = plan.sources.at(0).amount.name,
                 .partition_by = plan.watermark.partition_by};
  if (const auto* join = plan.find<IntervalJoinStage>()) {
    shape.make_join({join->on[0], join->least, join->most, join->is_outer, join->carried});
    return shape;
  }
  if (const auto* windows = plan.find<FixedWindowsStage>()) {
    shape.windows = {windows->size, windows->slide, windows->step, windows->offset, plan.zone};
    shape.restates_steps = windows->restates_steps;
  }
  if (const auto* sessions = plan.find<SessionsStage>()) shape.gap = sessions->gap;
  if (const Aggregation* aggregation = aggregation_of(plan)) {
    shape.by = aggregation->by;
    shape.aggregates = aggregation->aggregates;
  }
  if (const DeduplicateStage* stage = plan.deduplication_of(0))
    shape.dedupe = absl::StrJoin(stage->on, ",");
  return shape;
}

}  // namespace wmark
