#include "cli/run_request.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/ledger_flags.hpp"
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
                 .dedupe = arguments.text("dedupe", "")};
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
  job.input.keeps_text = !job.late_out.empty();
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
    for (const char* flag : {"seal-through", "until", "rotated"}) {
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
  if (job.ledger->path.empty()) throw_usage("--ledger needs the name of a file");
  job.ledger->commit_interval =
      arguments.duration("commit-interval", Arguments::Least::zero, job.ledger->commit_interval);
  job.ledger->cache_bytes = static_cast<size_t>(
      arguments.bytes("cache-bytes", static_cast<int64_t>(job.ledger->cache_bytes)));
  job.seal_through = read_time_flag(arguments, "seal-through", shape);
  job.is_final = arguments.has("final");
  job.input.files.may_grow |= !job.is_final;
  job.input.files.rotated |= arguments.has("rotated");
}

void check_topic_output(const StreamJob& job) {
  const KafkaAddress output = parse_kafka_address(job.rows_to);
  if (!job.ledger) throw_usage("-o kafka:// needs --ledger, by which each row is sent only once");
  if (job.style.format != OutputFormat::json) throw_usage("rows go to a topic only as JSON");
  if (std::ranges::count(job.input.sources, job.rows_to) > 0)
    throw_usage("the topic " + output.topic + " is both an input and an output");
}

void list_outputs(const Arguments& arguments, StreamJob& job) {
  std::vector<std::string>& outputs = job.input.outputs;
  if (job.ledger) std::ranges::move(files_of_ledger(job.ledger->path), std::back_inserter(outputs));
  for (const std::string& path :
       {job.rows_to, job.late_out, job.right_late_out, arguments.text("summary", "")}) {
    if (!path.empty() && path != "-" && !is_kafka(path)) outputs.push_back(path);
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

std::vector<FlagGroup> stream_flags() {
  FlagGroup output = format_flags();
  output.flags.insert(
      output.flags.begin(),
      {{"output", "FILE",
        "Write rows here: a file, - for stdout, or kafka://HOST:PORT/TOPIC. With a ledger, rows "
        "are printed only if asked for.",
        'o'},
       {"summary", "FILE", "Write the closing summary here as JSON, with what each window missed."},
       {"listen", "[HOST:]PORT",
        "Serve /metrics, /healthz and the ledger's report; on loopback unless a host is given."}});
  FlagGroup watermark = watermark_flags();
  watermark.flags.insert(watermark.flags.begin(),
                         {kLatenessFlag,
                          {"replay", "",
                           "Take the job's clock from ingest times, so that a recording behaves as "
                           "it would have live."}});
  FlagGroup input = input_flags();
  input.flags.push_back({"follow", "", "Keep reading as files grow and are rotated."});
  input.flags.push_back({"stop-at-end", "", "Read a topic only as far as it reaches now."});
  input.flags.push_back(
      {"accept-gap", "", "Go on if offsets were deleted before they were read, and record which."});
  return {
      watermark,
      {"Late events",
       {{"policy", "update|drop|side",
         "What late events do. update corrects the windows that they missed (the default); drop "
         "only counts them; side also writes them to --late-out."},
        {"horizon", "D", "Correct a window only until the watermark is D past its end."},
        {"restate-steps", "", "Correct every step of a cumulative period, and not only its total."},
        {"late-out", "FILE", "Where events go that are set aside, as they were read."}}},
      {"Ledger",
       {{"ledger", "FILE",
         "Keep rows and state in this SQLite file. Running again reads only what is new, and the "
         "end of input leaves windows open."},
        {"final", "", "At the end of input, seal every open window."},
        {"seal-through", "T", "At the end of input, move the watermark to T."},
        {"reason", "TEXT",
         "Why the settings differ from the last run's. A change of field or time flags needs it."},
        {"until", "DATE", "Return to the previous lateness on this date."},
        {"commit-interval", "D",
         "How often to commit while reading files (default: 500ms). A live job commits each row at "
         "once."},
        {"cache-bytes", "SIZE", ""},
        {"rotated", "",
         "Read a file that has changed under its recorded position as a new file."}}},
      output,
      input};
}

std::vector<FlagGroup> run_flags() {
  std::vector<FlagGroup> groups{
      {"Windows",
       {kSizeFlag,
        kSlideFlag,
        kStepFlag,
        {"gap", "D", "Sessions: a group's events no further apart than D share a window."},
        kOffsetFlag,
        kZoneFlag}},
      {"Values (every row has events and amount; these may repeat)",
       {{"by", "FIELDS", "Group by these fields."},
        {"sum", "FIELD", "Add sum_FIELD."},
        {"min", "FIELD", "Add min_FIELD."},
        {"max", "FIELD", "Add max_FIELD."},
        {"avg", "FIELD", "Add avg_FIELD."},
        {"distinct", "FIELD",
         "Add distinct_FIELD, which is exact, and holds each value of an open window in memory."}}},
      dedupe_flags()};
  std::ranges::move(stream_flags(), std::back_inserter(groups));
  return groups;
}

InputOptions read_stream_input(const Arguments& arguments) {
  InputOptions input = read_input_flags(arguments, arguments.positionals,
                                        arguments.has("replay") ? Need::required : Need::advisory);
  input.kafka.stops_at_end = arguments.has("stop-at-end");
  FileOptions& files = input.files;
  files.follow = files.may_grow = files.rotated = arguments.has("follow");
  if (files.follow && !input.order_by.empty())
    throw_usage("--order-by needs an input that ends, so not --follow");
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

  const bool is_live = job.is_endless() || has_pipe(arguments.positionals);
  read_late_flags(arguments, job);
  read_silence_flags(arguments, job, is_live);
  read_ledger_flags(arguments, job);
  job.bad_records = read_bad_record_flags(arguments, is_live && job.ledger);
  job.memory_limit = read_memory_flag(arguments);

  job.rows_to = arguments.text("output", job.ledger ? "" : "-");
  const Output not_a_terminal([](std::string_view) {});
  job.style = read_format_flags(arguments, job.rows_to == "-" ? console.out : not_a_terminal,
                                OutputFormat::table);
  job.sums_missed = arguments.has("summary");
  if (is_kafka(job.rows_to)) check_topic_output(job);
  list_outputs(arguments, job);
  if (auto& right = job.right_input) {
    right->outputs = job.input.outputs;
    right->keeps_text = job.input.keeps_text;
    right->files.may_grow = job.input.files.may_grow;
    right->files.rotated = job.input.files.rotated;
  }
}

}  // namespace wmark
