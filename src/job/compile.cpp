#include "job/compile.hpp"

#include <algorithm>

namespace wmark {
namespace {

Field field_of(const Column& column) { return {column.name, column.is_default}; }

Quoting quoting_of(QuoteStyle style) {
  constexpr std::array kQuotings{Quoting::doubled, Quoting::backslash, Quoting::none};
  return kQuotings[static_cast<size_t>(style)];
}

// Sets how the source is decoded, and projects its two times. Returns the projection.
Projection& compile_source(const SourcePlan& source, Need ingest, InputOptions& input) {
  input.order_by = source.order_by;
  input.checks_order = !source.keeps_order;

  ReadOptions& read = input.files.read;
  read.times = {.unit = source.time_unit.value_or(TimeUnit::by_magnitude), .zone = source.zone};
  for (const std::string& pattern : source.time_patterns) read.times.patterns.emplace_back(pattern);
  read.decimal_mark = source.decimal_mark;
  read.currency = source.currency;
  if (source.quote) read.quoting = quoting_of(*source.quote);
  read.encoding = source.encoding;
  read.unnest = source.unnest;
  read.projection = {.event_time = field_of(source.event_time),
                     .ingest_time = field_of(source.ingest_time),
                     .ingest = ingest,
                     .optional = source.optional};
  return read.projection;
}

// Adds the amount, the group, and what each aggregate reads.
void project_aggregation(const JobShape& shape, const SourcePlan& source, Projection& projection) {
  projection.add_number({field_of(source.amount)});
  projection.add_key(shape.by);
  for (const Aggregate& aggregate : shape.aggregates) {
    if (aggregate.kind == Aggregate::Kind::distinct) {
      std::vector<std::string> fields = shape.by;
      fields.push_back(aggregate.field);
      projection.add_key(fields);
    } else if (aggregate.field != shape.amount) {
      projection.add_number({{aggregate.field}});
    } else {
      projection.numbers[0].field.is_default = false;
    }
  }
}

// Adds a key of the event's id followed by `carried`, and returns its number.
size_t project_id(const SourcePlan& source, const std::vector<std::string>& carried,
                  Projection& projection) {
  const size_t column = projection.add_key(carried);
  projection.keys[column].insert(projection.keys[column].begin(), field_of(source.id));
  return column;
}

std::optional<DedupeSpec> compile_deduplication(const Plan& plan, size_t source,
                                                size_t memory_limit, InputOptions& input) {
  const DeduplicateStage* stage = plan.deduplication_of(source);
  if (stage == nullptr) return std::nullopt;
  input.files.dedupes = true;
  DedupeSpec spec{input.files.read.projection.add_identity(stage->on), stage->on.size() > 1,
                  stage->within};
  spec.memory = std::min(spec.memory, memory_limit / 4);
  return spec;
}

// Adds the partition's key, if the input has partitions. A topic always has them.
WatermarkSpec compile_watermark(const WatermarkPlan& plan, InputOptions& input) {
  WatermarkSpec spec{.lateness = plan.lateness,
                     .known_partitions = plan.partitions,
                     .idle_timeout = plan.idle_timeout,
                     .max_future = plan.max_future,
                     .advances_by_file = plan.advances_by_file};
  std::string partition = plan.partition_by;
  input.files_are_partitions = partition == kFileField;
  if (input.reads_topics()) {
    if (partition.empty()) partition = input.sources.size() == 1 ? kPartitionField : kFileField;
    input.kafka.partition_field = partition;
  }
  Projection& projection = input.files.read.projection;
  if (!partition.empty()) spec.partition_column = projection.add_key({partition});
  if (plan.max_future) projection.ingest = std::max(projection.ingest, Need::optional);
  input.checks_order &= !plan.advances_by_file;
  return spec;
}

Need ingest_need_of(const Plan& plan) {
  return plan.watermark.replays ? Need::required : Need::advisory;
}

void compile_aggregation(StreamJob& job) {
  const SourcePlan& source = job.plan.sources[0];
  EngineSpec& engine = job.engine;
  Projection& projection = compile_source(source, ingest_need_of(job.plan), job.input);
  project_aggregation(engine.shape, source, projection);
  // Only a ledger needs the id, as evidence.
  if (job.ledger) engine.id_column = project_id(source, {}, projection);
  engine.dedupe = compile_deduplication(job.plan, 0, job.memory_limit, job.input);
  engine.watermark = compile_watermark(job.plan.watermark, job.input);
}

void compile_join(const IntervalJoinStage& join, StreamJob& job) {
  EngineSpec& engine = job.engine;
  std::array<std::optional<size_t>, 2> partition_columns;
  for (size_t side = 0; side < partition_columns.size(); ++side) {
    const SourcePlan& source = job.plan.sources[side];
    InputOptions& input = side == 0 ? job.input : job.right_input.value();
    input.files.side = side;
    Projection& projection = compile_source(source, ingest_need_of(job.plan), input);
    projection.add_number({.field = field_of(source.amount), .is_expected = false});
    projection.add_identity(join.on[side]);
    engine.id_column = project_id(source, join.carried[side], projection);
    (side == 0 ? engine.dedupe : engine.right_dedupe) =
        compile_deduplication(job.plan, side, job.memory_limit, input);
    engine.watermark = compile_watermark(job.plan.watermark, input);
    partition_columns[side] = std::exchange(engine.watermark.partition_column, std::nullopt);
  }
  engine.watermark.has_sides = true;
  engine.watermark.side_partition_columns = partition_columns;
}

// Records that may be copied to a file must keep their text.
void keep_copied_records(StreamJob& job) {
  job.input.keeps_text = !job.late_out.empty() || !job.bad_records.out_path.empty();
  const bool copies_any = job.input.keeps_text || !job.right_late_out.empty();
  job.input.files.read.copies_records = copies_any;
  if (!job.right_input) return;
  job.right_input->keeps_text = copies_any;
  job.right_input->files.read.copies_records = copies_any;
}

}  // namespace

StreamJob compile(Plan plan, RunOptions run) {
  if (const std::string obstacle = why_not_runnable(plan); !obstacle.empty())
    throw Error(ErrorKind::usage, "a plan with " + obstacle + " cannot be run");
  StreamJob job{std::move(run), std::move(plan)};
  job.engine = {.shape = shape_of(job.plan),
                .policy = job.plan.policy,
                .horizon = job.plan.horizon,
                .replays = job.plan.watermark.replays};
  const auto* join = job.plan.find<IntervalJoinStage>();
  join != nullptr ? compile_join(*join, job) : compile_aggregation(job);
  keep_copied_records(job);
  job.input.passes_starved =
      job.is_endless() || (job.engine.watermark.idle_timeout && !job.engine.replays);
  return job;
}

AuditJob compile_audit(const Plan& plan, const AuditColumns& columns, AuditJob job) {
  const SourcePlan& source = plan.sources.at(0);
  // An audit measures silence on ingest times.
  const Need ingest = plan.watermark.idle_timeout ? Need::required : columns.ingest;
  Projection& projection = compile_source(source, ingest, job.input);
  job.input.files.read.keeps_whole_seconds = true;
  job.input.files.read.copies_records = !job.bad_records.out_path.empty();
  if (columns.amount) projection.add_number({field_of(source.amount)});
  job.watermark = compile_watermark(plan.watermark, job.input);
  job.dedupe = compile_deduplication(plan, 0, job.memory_limit, job.input);
  if (!columns.cohort_fields.empty()) job.cohort_column = projection.add_key(columns.cohort_fields);
  return job;
}

BackfillJob compile_backfill(const Ledger& ledger, const SourcePlan& source, size_t memory_limit,
                             BackfillJob job) {
  const Plan& plan = ledger.plan();
  Projection& projection = compile_source(source, Need::advisory, job.input);
  job.input.files.read.copies_records = !job.bad_records.out_path.empty();
  project_aggregation(ledger.shape(), source, projection);
  job.id_column = project_id(source, {}, projection);
  job.input.files.identity_keys = job.id_column + 1;
  // Files that lack the job's amount would otherwise take it to zero.
  const std::vector<std::string>& seen = ledger.checkpoint().fields_seen;
  projection.numbers[0].field.is_default &= std::ranges::count(seen, ledger.shape().amount) == 0;

  job.dedupe = compile_deduplication(plan, 0, memory_limit, job.input);
  if (!job.dedupe) {
    job.input.order_by.clear();
    return job;
  }
  // Which duplicate counts depends on the order and on when ids expire, so the files are read with
  // the job's order and partitions. `read_for_recount` sets the rest of the WatermarkSpec.
  WatermarkPlan watermark = plan.watermark;
  watermark.idle_timeout.reset();
  if (watermark.partition_by.empty()) watermark.partitions.clear();
  job.partitions = compile_watermark(watermark, job.input);
  // An export may lack the partition field, as an export of a topic does.
  if (const auto column = job.partitions.partition_column)
    projection.keys[*column][0].is_default = true;
  return job;
}

}  // namespace wmark
