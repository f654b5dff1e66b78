#include "ledger/format_1.hpp"

#include <absl/strings/str_split.h>

#include <map>

#include "core/sides.hpp"
#include "core/text.hpp"
#include "ledger/schema.hpp"

namespace wmark {
namespace {

// Each flag's values, in the order in which they were stored.
class OldFlags {
 public:
  void add(std::string_view flag, std::string_view value) {
    values_[std::string(flag)].emplace_back(value);
  }
  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const {
    return has(flag) ? values_.at(flag) : std::vector<std::string>();
  }
  [[nodiscard]] std::string text(const std::string& flag) const {
    return has(flag) ? values_.at(flag).back() : "";
  }
  [[nodiscard]] Duration duration(const std::string& flag) const {
    return has(flag) ? parse_duration(text(flag)).value : 0;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

Checkpoint read_old_checkpoint(std::string_view saved, OldFlags& reading) {
  SerialReader in(saved);
  Checkpoint checkpoint{.engine_header = std::string(in.text()),
                        .last_sequence = in.integer(),
                        .last_published_at = in.integer(),
                        .committed_at = in.integer(),
                        .replays = in.integer() != 0,
                        .is_live = in.integer() != 0,
                        .has_stopped = in.integer() != 0};
  checkpoint.digest = static_cast<uint64_t>(in.integer());
  for (int64_t left = in.integer(); left > 0; --left)
    checkpoint.fields_seen.emplace_back(in.text());
  while (!in.done()) {
    const std::string_view flag = in.text();
    reading.add(flag, in.text());
  }
  if (reading.has("left")) checkpoint.join_sources = {reading.text("left"), reading.text("right")};
  return checkpoint;
}

// `side` is "left-" or "right-" in a join, where --left-id overrides --id.
SourcePlan old_source(const OldFlags& job, const OldFlags& reading, const std::string& side) {
  SourcePlan source;
  const auto name = [&](Column& column, const std::string& flag) {
    const std::string given = reading.has(side + flag) ? side + flag : flag;
    if (reading.has(given)) column = {reading.text(given), column.type};
  };
  name(source.event_time, "event-time");
  name(source.ingest_time, "ingest-time");
  name(source.amount, "amount");
  name(source.id, "id");
  source.time_unit = value_in(kTimeUnitNames, reading.text("time-unit"));
  source.time_patterns = reading.all("time-pattern");
  source.decimal_mark = value_in(kDecimalMarkNames, reading.text("decimal-mark"));
  if (job.has("tz")) source.zone.reset();
  if (reading.has("input-tz")) source.zone = Zone(reading.text("input-tz"));
  return source;
}

IntervalJoinStage old_join(const OldFlags& job, const OldFlags& reading) {
  const std::vector<std::string> bounds = job.all("between");
  IntervalJoinStage join{.on = {job.all("on")},
                         .least = parse_duration(bounds.at(0)).value,
                         .most = parse_duration(bounds.at(1)).value,
                         .is_outer = job.has("outer"),
                         .carried = {job.all("left-fields"), job.all("right-fields")}};
  // `job` has only the left key. If --left-on was given, a right key from --on was not recorded.
  if (!reading.has("right-on") && !reading.has("left-on")) join.on[1] = join.on[0];
  for (const std::string& list : reading.all("right-on")) {
    for (const std::string& field : std::vector<std::string>(absl::StrSplit(list, ',')))
      join.on[1].emplace_back(trim(field));
  }
  return join;
}

Stage old_last_stage(const OldFlags& job, const OldFlags& reading) {
  if (job.has("on")) return old_join(job, reading);
  Aggregation aggregation{job.all("by")};
  for (size_t kind = 0; kind < Aggregate::kKindNames.size(); ++kind) {
    for (const std::string& field : job.all(std::string(Aggregate::kKindNames[kind])))
      aggregation.aggregates.push_back({static_cast<Aggregate::Kind>(kind), field});
  }
  if (job.has("gap")) return SessionsStage{job.duration("gap"), aggregation};
  return FixedWindowsStage{job.duration("size"),   job.duration("slide"),    job.duration("step"),
                           job.duration("offset"), job.has("restate-steps"), aggregation};
}

void add_last_settings(const Database& database, Plan& plan) {
  Statement last(database,
                 "SELECT lateness, policy, horizon, idle_timeout, max_future FROM settings "
                 "ORDER BY position DESC");
  if (!last.next()) return;
  plan.watermark.lateness = last.integer();
  plan.policy = value_in(kPolicyNames, last.text()).value_or(plan.policy);
  plan.horizon = last.integer_or_null();
  plan.watermark.idle_timeout = last.integer_or_null();
  plan.watermark.max_future = last.integer_or_null();
}

Plan old_plan(const OldFlags& job, const OldFlags& reading) {
  Plan plan{.watermark = {.partition_by = job.text("partition-by")}};
  if (job.has("tz")) plan.zone = Zone(job.text("tz"));
  if (job.has("on")) {
    for (const std::string_view side : kSideNames)
      plan.sources.push_back(old_source(job, reading, std::string(side) + "-"));
  } else {
    plan.sources.push_back(old_source(job, reading, ""));
  }
  // Before its first commit a ledger had no reading flags, but `job` always names the amount.
  plan.sources[0].amount.name = job.text("amount");
  if (job.has("dedupe")) {
    DeduplicateStage stage{.on = {job.text("dedupe")}};
    if (reading.has("dedupe-within")) stage.within = reading.duration("dedupe-within");
    plan.stages.emplace_back(std::move(stage));
  }
  plan.stages.push_back(old_last_stage(job, reading));
  declare_columns(plan);
  return plan;
}

}  // namespace

bool is_format_1(const Database& database) { return database.integer("PRAGMA user_version") == 1; }

JobRecord read_format_1(const Database& database, std::string_view saved_checkpoint) {
  OldFlags reading;
  JobRecord record{.checkpoint = read_old_checkpoint(saved_checkpoint, reading)};
  check_digest(database, "job", record.checkpoint);
  OldFlags job;
  for (Statement rows(database, "SELECT flag, value FROM job ORDER BY position"); rows.next();) {
    const std::string_view flag = rows.text();
    job.add(flag, rows.text());
  }
  record.plan = old_plan(job, reading);
  record.plan.watermark.replays = record.checkpoint.replays;
  add_last_settings(database, record.plan);
  return record;
}

void migrate_from_format_1(const Database& database) {
  JobRecord record = read_job_record(database);
  database.execute("DROP TABLE job; " + std::string(kPlanTable) +
                   "PRAGMA user_version = " + std::to_string(kFormatVersion));
  write_plan(database, record.plan);
  write_checkpoint(database, record.checkpoint);
}

}  // namespace wmark
