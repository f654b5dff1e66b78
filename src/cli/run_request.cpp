#include "cli/run_request.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/dedupe_flags.hpp"
#include "cli/file_flags.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/row_flags.hpp"
#include "cli/shared_flags.hpp"
#include "core/text.hpp"
#include "ledger/ledger_file.hpp"

namespace wmark {
namespace {

std::vector<std::string> without_repeats(const std::vector<std::string>& names) {
  std::vector<std::string> kept;
  for (const std::string& name : names) {
    if (std::ranges::find(kept, name) == kept.end()) kept.push_back(name);
  }
  return kept;
}

JobShape read_shape_flags(const Arguments& arguments) {
  JobShape shape{.gap = arguments.duration("gap", Arguments::Least::above_zero, 0),
                 .restates_steps = arguments.has("restate-steps"),
                 .by = without_repeats(arguments.list("by")),
                 .amount = arguments.text("amount", "amount"),
                 .partition_by = arguments.text("partition-by", ""),
                 .dedupe = read_dedupe_fields(arguments)};
  if (shape.gap == 0) {
    shape.windows = read_window_flags(arguments);
  } else if (arguments.has("size") || arguments.has("slide") || arguments.has("step") ||
             arguments.has("offset")) {
    throw_usage(
        "sessions have no fixed length, so --gap goes without --size, --slide, --step and "
        "--offset");
  } else if (arguments.has("tz")) {
    shape.windows.zone = Zone(arguments.text("tz"));
  }
  if (shape.restates_steps && shape.windows.step == 0) throw_usage("--restate-steps needs --step");
  for (size_t kind = 0; kind < Aggregate::kKindNames.size(); ++kind) {
    for (const std::string& field : without_repeats(arguments.list(Aggregate::kKindNames[kind]))) {
      shape.aggregates.push_back({static_cast<Aggregate::Kind>(kind), field});
    }
  }
  return shape;
}

void read_late_flags(const Arguments& arguments, StreamJob& job) {
  EngineSpec& engine = job.engine;
  engine.policy = arguments.choice<Policy>(
      "policy", {{"update", Policy::update}, {"drop", Policy::drop}, {"side", Policy::side}},
      Policy::update);
  engine.horizon = arguments.duration_or_off("horizon", Arguments::Least::zero, std::nullopt);
  job.late_out = arguments.text("late-out", "");
  if (engine.policy == Policy::side && job.late_out.empty())
    throw_usage("--policy side needs --late-out FILE");
  if (engine.policy != Policy::side && !engine.horizon && !job.late_out.empty()) {
    throw_usage("--late-out needs --policy side, or a --horizon beyond which events are dropped");
  }
  job.right_late_out = arguments.text("right-late-out", "");
  job.input.keeps_text = !job.late_out.empty() || arguments.has("bad-out");
}

void read_silence_flags(const Arguments& arguments, StreamJob& job, bool is_live) {
  constexpr Duration kDefaultIdleTimeout = 5 * kMinute;
  EngineSpec& engine = job.engine;
  if (!arguments.has("idle-timeout") && is_live) {
    if (engine.policy == Policy::update && !engine.horizon) {
      engine.watermark.idle_timeout = kDefaultIdleTimeout;
    } else if (job.is_endless()) {
      throw_usage(
          "give --idle-timeout D or off: a quiet stream never seals its last window without "
          "one, and under this policy one that is too short loses events");
    }
  }
  job.input.passes_starved = job.is_endless() || (engine.watermark.idle_timeout && !engine.replays);
}

void read_ledger_flags(const Arguments& arguments, StreamJob& job) {
  if (!arguments.has("ledger")) {
    for (const char* flag : {"seal-through", "until"}) {
      if (arguments.has(flag)) throw_usage("--" + std::string(flag) + " needs --ledger");
    }
    return;
  }
  const JobShape& shape = job.engine.shape;
  if (arguments.has("until") && parse_duration(arguments.text("until")) &&
      !parse_decimal(arguments.text("until"))) {
    arguments.refuse("until", "must be a date or a time, so that it means the same on every run");
  }
  job.ledger = {.path = arguments.text("ledger"),
                .reason = arguments.text("reason", ""),
                .until = read_time_flag(arguments, "until", shape),
                .input_flags = reading_flags_of(arguments)};
  if (job.ledger->path.empty() || job.ledger->path == "-")
    throw_usage("--ledger needs the name of a file");
  job.ledger->commit_interval =
      arguments.duration("commit-interval", Arguments::Least::zero, job.ledger->commit_interval);
  job.ledger->cache_bytes = static_cast<size_t>(
      arguments.bytes("cache-bytes", static_cast<int64_t>(job.ledger->cache_bytes)));
  job.seal_through = read_time_flag(arguments, "seal-through", shape);
  job.is_final = arguments.has("final");
}

void check_topic_output(const StreamJob& job) {
  const KafkaAddress output = parse_kafka_address(job.rows_to);
  if (!job.ledger) throw_usage("-o kafka:// needs --ledger, by which each row is sent only once");
  if (job.style.format != OutputFormat::json || job.style.is_parquet)
    throw_usage("rows go to a topic only as JSON");
  const auto reads_it = [&](const InputOptions& input) {
    return std::ranges::count(input.sources, job.rows_to, &InputSource::name) > 0;
  };
  if (reads_it(job.input) || (job.right_input && reads_it(*job.right_input)))
    throw_usage("the topic " + output.topic + " is both an input and an output");
}

void check_stdout_is_free(const Arguments& arguments, const StreamJob& job) {
  const int records = (job.late_out == "-" ? 1 : 0) + (job.right_late_out == "-" ? 1 : 0);
  if (records > 1 || (records == 1 && (job.rows_to == "-" || arguments.text("summary", "") == "-")))
    throw_usage(
        "--late-out - needs stdout to itself; send the rows elsewhere with -o FILE, or name a "
        "file");
}

void check_parquet_output(const Arguments& arguments, const StreamJob& job, const Output& console) {
  if (job.ledger) {
    throw_usage(
        "a job with a ledger adds to its output, and Parquet cannot be appended to; run it "
        "without Parquet, and then: wm show " +
        job.ledger->path + " -o FILE.parquet");
  }
  if (job.is_endless()) {
    throw_usage(
        "this job never ends, and Parquet cannot be read until it does, nor appended to; "
        "give the job a --ledger, and use: wm show LEDGER -o FILE.parquet");
  }
  if (job.rows_to == "-" && arguments.text("summary", "") == "-" && !console.own_row_writer)
    throw_usage("Parquet needs stdout to itself; give -o FILE, or name a file for --summary");
}

void list_outputs(const Arguments& arguments, StreamJob& job) {
  std::vector<std::string>& outputs = job.input.outputs;
  if (job.ledger) std::ranges::move(files_of_ledger(job.ledger->path), std::back_inserter(outputs));
  for (const std::string& path :
       {job.rows_to, job.late_out, job.right_late_out, arguments.text("summary", "")}) {
    if (path.empty() || path == "-" || is_kafka(path)) continue;
    if (path != job.rows_to) check_names_plain_text(path);
    outputs.push_back(path);
  }
  std::set<std::filesystem::path> seen;
  for (const std::string& path : outputs) {
    std::error_code unreachable;
    const auto real =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
    if (!seen.insert(real).second && !unreachable &&
        !std::filesystem::is_other(real, unreachable)) {
      throw_usage(path + " is named for two outputs");
    }
  }
}

}  // namespace

InputOptions read_stream_input(const Arguments& arguments) {
  InputOptions input = read_input_flags(arguments, arguments.positionals,
                                        arguments.has("replay") ? Need::required : Need::advisory);
  input.kafka.stops_at_end = arguments.has("stop-at-end");
  read_file_job_flags(arguments, input);
  return input;
}

StreamJob read_run_flags(const Arguments& arguments, const Console& console) {
  StreamJob job{.engine = {.shape = read_shape_flags(arguments)},
                .input = read_stream_input(arguments)};
  EngineSpec& engine = job.engine;
  Projection& projection = job.input.files.read.projection;
  engine.id_column = project_job(arguments, engine.shape, projection);
  if (!arguments.has("ledger")) {
    projection.keys.pop_back();
    engine.id_column.reset();
  }
  engine.dedupe = read_dedupe_flags(arguments, projection);
  read_stream_flags(arguments, console, job);
  return job;
}

void read_stream_flags(const Arguments& arguments, const Console& console, StreamJob& job) {
  EngineSpec& engine = job.engine;
  engine.replays = arguments.has("replay");
  engine.watermark = read_watermark_flags(arguments, job.input, kDefaultMaxFuture);
  engine.watermark.lateness = arguments.duration("lateness", Arguments::Least::zero);

  if (job.right_input) {
    engine.watermark.has_sides = true;
    engine.watermark.side_partition_columns = {
        std::exchange(engine.watermark.partition_column, std::nullopt),
        read_watermark_flags(arguments, *job.right_input, kDefaultMaxFuture).partition_column};
  }

  const bool is_live = job.is_endless() || has_pipe(sources_at(arguments.positionals));
  read_late_flags(arguments, job);
  read_silence_flags(arguments, job, is_live);
  read_ledger_flags(arguments, job);
  job.bad_records = read_bad_record_flags(arguments, is_live && job.ledger);
  // A sort gives every bad record before any event, so runs cannot be told.
  job.bad_records.skips_only_odd &= job.input.order_by.empty();
  job.memory_limit = read_memory_flag(arguments);

  job.rows_to = arguments.text("output", job.ledger ? "" : "-");
  job.style = read_row_format_flags(arguments, job.rows_to, console.out);
  job.sums_missed = arguments.has("summary");
  if (is_kafka(job.rows_to)) check_topic_output(job);
  if (job.style.is_parquet) check_parquet_output(arguments, job, console.out);
  check_stdout_is_free(arguments, job);
  list_outputs(arguments, job);
  if (auto& right = job.right_input) {
    right->outputs = job.input.outputs;
    right->keeps_text = job.input.keeps_text || !job.right_late_out.empty();
  }
}

}  // namespace wmark
