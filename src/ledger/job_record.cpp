#include "ledger/job_record.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace wmark {
namespace {

constexpr std::array<std::pair<std::string_view, Duration WindowSpec::*>, 4> kLengthFlags{
    {{"size", &WindowSpec::size},
     {"slide", &WindowSpec::slide},
     {"step", &WindowSpec::step},
     {"offset", &WindowSpec::offset}}};

constexpr std::array<std::pair<std::string_view, std::string JobShape::*>, 3> kFieldFlags{
    {{"amount", &JobShape::amount},
     {"partition-by", &JobShape::partition_by},
     {"dedupe", &JobShape::dedupe}}};

constexpr std::array<std::string_view, 2> kCarriedFlags{"left-fields", "right-fields"};

void add_join_flags(const JoinShape& join, JobFlags& flags) {
  for (const std::string& field : join.on) flags.emplace_back("on", field);
  for (const Duration bound : {join.least, join.most})
    flags.emplace_back("between", format_duration(bound));
  if (join.is_outer) flags.emplace_back("outer", "");
  for (size_t side = 0; side < kCarriedFlags.size(); ++side) {
    for (const std::string& field : join.carried[side])
      flags.emplace_back(kCarriedFlags[side], field);
  }
}

JoinShape join_from(const JobFlags& flags) {
  JoinShape join;
  for (const auto& [flag, value] : flags) {
    if (flag == "on") join.on.push_back(value);
    if (flag == "between") join.least = std::exchange(join.most, parse_duration(value).value);
    if (flag == "outer") join.is_outer = true;
    for (size_t side = 0; side < kCarriedFlags.size(); ++side) {
      if (flag == kCarriedFlags[side]) join.carried[side].push_back(value);
    }
  }
  return join;
}

std::string spelled(const JobFlags& flags, const std::string& name) {
  std::string values;
  bool is_given = false;
  for (const auto& [flag, value] : flags) {
    if (flag != name) continue;
    values += (is_given ? "," : " ") + value;
    is_given = true;
  }
  return is_given ? "--" + name + (values == " " ? "" : values) : "no --" + name;
}

// Each flag that differs, as the two spell it.
JobFlags differences_of(const JobFlags& theirs, const JobFlags& ours) {
  JobFlags differences;
  for (const JobFlags* flags : {&theirs, &ours}) {
    for (const auto& [name, value] : *flags) {
      std::pair both(spelled(theirs, name), spelled(ours, name));
      if (both.first != both.second && std::ranges::count(differences, both) == 0)
        differences.push_back(std::move(both));
    }
  }
  return differences;
}

// Some flags may change freely, and a default is the same whether or not it is spelled out.
bool leaves_reading_alone(const JobFlags::value_type& flag) {
  static const JobFlags kDefaults{{"event-time", "event_time"}, {"ingest-time", "ingest_time"},
                                  {"amount", "amount"},         {"id", "id"},
                                  {"input-tz", "UTC"},          {"quote", "double"}};
  constexpr std::array kFree{"left",    "right",      "optional", "order-by",
                             "advance", "partitions", "currency"};
  return std::ranges::count(kFree, flag.first) > 0 || std::ranges::count(kDefaults, flag) > 0;
}

}  // namespace

JobFlags flags_of(const JobShape& shape) {
  JobFlags flags;
  for (const auto& [name, length] : kLengthFlags) {
    if (shape.windows.*length != 0)
      flags.emplace_back(name, format_duration(shape.windows.*length));
  }
  if (shape.windows.zone) flags.emplace_back("tz", shape.windows.zone->name());
  if (shape.restates_steps) flags.emplace_back("restate-steps", "");
  if (shape.gap > 0) flags.emplace_back("gap", format_duration(shape.gap));
  for (const auto& [name, field] : kFieldFlags) {
    if (!(shape.*field).empty()) flags.emplace_back(name, shape.*field);
  }
  if (shape.join) {
    add_join_flags(*shape.join, flags);
    return flags;
  }
  for (const std::string& field : shape.by) flags.emplace_back("by", field);
  for (const Aggregate& aggregate : shape.aggregates) {
    flags.emplace_back(Aggregate::kKindNames[static_cast<size_t>(aggregate.kind)], aggregate.field);
  }
  return flags;
}

JobShape shape_from(const JobFlags& flags) {
  JobShape shape;
  for (const auto& [flag, value] : flags) {
    for (const auto& [name, length] : kLengthFlags) {
      if (flag == name) shape.windows.*length = parse_duration(value).value;
    }
    for (const auto& [name, field] : kFieldFlags) {
      if (flag == name) shape.*field = value;
    }
    if (flag == "gap") shape.gap = parse_duration(value).value;
    if (flag == "tz") shape.windows.zone = Zone(value);
    if (flag == "restate-steps") shape.restates_steps = true;
    if (flag == "by") shape.by.push_back(value);
    const auto& kinds = Aggregate::kKindNames;
    if (const auto* kind = std::ranges::find(kinds, flag); kind != kinds.end()) {
      shape.aggregates.push_back({static_cast<Aggregate::Kind>(kind - kinds.begin()), value});
    }
  }
  if (JoinShape join = join_from(flags); !join.on.empty()) shape.make_join(std::move(join));
  return shape;
}

std::string describe_difference(const JobShape& recorded, const JobShape& given) {
  const auto differences = differences_of(flags_of(recorded), flags_of(given));
  if (differences.empty()) return "";
  return fmt::format("it has {}, and this run has {}", differences[0].first, differences[0].second);
}

std::string describe_reading_change(JobFlags recorded, JobFlags given) {
  for (JobFlags* flags : {&recorded, &given}) std::erase_if(*flags, leaves_reading_alone);
  std::string text;
  for (const auto& [was, is] : differences_of(recorded, given))
    text += fmt::format("{}from {} to {}", text.empty() ? "" : ", ", was, is);
  return text;
}

}  // namespace wmark
