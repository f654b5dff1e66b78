// The requests of `run` and `join`: a Plan, and the options of this one run.
#include <algorithm>
#include <filesystem>
#include <set>

#include "job/compile.hpp"
#include "ledger/ledger_file.hpp"
#include "options/input_options.hpp"
#include "options/output_options.hpp"
#include "options/plan_options.hpp"
#include "options/readers.hpp"

namespace wmark {
namespace {

void read_late_outputs(const Arguments& arguments, const Plan& plan, RunOptions& run) {
  run.late_out = arguments.text("late-out", "");
  run.right_late_out = arguments.text("right-late-out", "");
  if (plan.policy == Policy::side && run.late_out.empty())
    throw_usage("--policy side needs --late-out FILE");
  if (plan.policy != Policy::side && !plan.horizon && !run.late_out.empty())
    throw_usage("--late-out needs --policy side, or a --horizon beyond which events are dropped");
}

// For a live job that was given no --idle-timeout. It gets one only where that can lose nothing.
void choose_idle_timeout(const RunOptions& run, Plan& plan) {
  constexpr Duration kDefaultIdleTimeout = 5 * kMinute;
  if (plan.policy == Policy::update && !plan.horizon) {
    plan.watermark.idle_timeout = kDefaultIdleTimeout;
  } else if (run.is_endless()) {
    throw_usage(
        "give --idle-timeout D or off: a quiet stream never seals its last window without "
        "one, and under this policy one that is too short loses events");
  }
}

void read_ledger_options(const Arguments& arguments, const Zone& zone, RunOptions& run) {
  if (!arguments.has("ledger")) {
    for (const char* flag : {"seal-through", "until"}) {
      if (arguments.has(flag)) throw_usage("--" + std::string(flag) + " needs --ledger");
    }
    return;
  }
  if (arguments.has("until") && parse_duration(arguments.text("until")) &&
      !parse_decimal(arguments.text("until"))) {
    arguments.refuse("until", "must be a date or a time, so that it means the same on every run");
  }
  run.ledger = {.path = arguments.text("ledger"),
                .reason = arguments.text("reason", ""),
                .until = arguments.time("until", zone)};
  if (run.ledger->path.empty() || run.ledger->path == "-")
    throw_usage("--ledger needs the name of a file");
  run.ledger->commit_interval =
      arguments.duration("commit-interval", Arguments::Least::zero, run.ledger->commit_interval);
  run.ledger->cache_bytes = static_cast<size_t>(
      arguments.bytes("cache-bytes", static_cast<int64_t>(run.ledger->cache_bytes)));
  run.seal_through = arguments.time("seal-through", zone);
  run.is_final = arguments.has("final");
}

void read_emit(const Arguments& arguments, RunOptions& run) {
  run.emits_latest = arguments.choice<bool>("emit", {{"changes", false}, {"latest", true}}, false);
  if (!run.emits_latest) return;
  if (run.ledger) {
    throw_usage(
        "with a ledger a later run may still correct any row, so there is no --emit latest; run "
        "without it, and then: wm show " +
        run.ledger->path);
  }
  if (run.is_endless()) {
    throw_usage(
        std::string("--emit latest prints at the end of the input, and this job never ends; ") +
        (arguments.has("follow") ? "leave out --follow" : "give --stop-at-end") +
        ", or give the job a --ledger and use: wm show LEDGER");
  }
}

void check_topic_output(const RunOptions& run) {
  const KafkaAddress output = parse_kafka_address(run.rows_to);
  if (!run.ledger) throw_usage("-o kafka:// needs --ledger, by which each row is sent only once");
  if (run.style.format != OutputFormat::json || run.style.is_parquet)
    throw_usage("rows go to a topic only as JSON");
  const auto reads_it = [&](const InputOptions& input) {
    return std::ranges::count(input.sources, run.rows_to, &InputSource::name) > 0;
  };
  if (reads_it(run.input) || (run.right_input && reads_it(*run.right_input)))
    throw_usage("the topic " + output.topic + " is both an input and an output");
}

void check_stdout_is_free(const Arguments& arguments, const RunOptions& run) {
  const int records = (run.late_out == "-" ? 1 : 0) + (run.right_late_out == "-" ? 1 : 0);
  if (records > 1 || (records == 1 && (run.rows_to == "-" || arguments.text("summary", "") == "-")))
    throw_usage(
        "--late-out - needs stdout to itself; send the rows elsewhere with -o FILE, or name a "
        "file");
}

void check_parquet_output(const Arguments& arguments, const RunOptions& run,
                          const Output& console) {
  if (run.ledger) {
    throw_usage(
        "a job with a ledger adds to its output, and Parquet cannot be appended to; run it "
        "without Parquet, and then: wm show " +
        run.ledger->path + " -o FILE.parquet");
  }
  if (run.is_endless()) {
    throw_usage(
        "this job never ends, and Parquet cannot be read until it does, nor appended to; "
        "give the job a --ledger, and use: wm show LEDGER -o FILE.parquet");
  }
  if (run.rows_to == "-" && arguments.text("summary", "") == "-" && !console.own_row_writer)
    throw_usage("Parquet needs stdout to itself; give -o FILE, or name a file for --summary");
}

void list_outputs(const Arguments& arguments, RunOptions& run) {
  std::vector<std::string>& outputs = run.input.outputs;
  if (run.ledger) std::ranges::move(files_of_ledger(run.ledger->path), std::back_inserter(outputs));
  for (const std::string& path :
       {run.rows_to, run.late_out, run.right_late_out, arguments.text("summary", "")}) {
    if (path.empty() || path == "-" || is_kafka(path)) continue;
    if (path != run.rows_to) check_names_plain_text(path);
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
  if (run.right_input) run.right_input->outputs = outputs;
}

// `run` has its inputs already.
StreamJob complete_job(const Arguments& arguments, const Console& console, Plan plan,
                       RunOptions run) {
  const bool is_live = run.is_endless() || has_pipe(arguments.positionals);
  read_late_outputs(arguments, plan, run);
  if (is_live && !arguments.has("idle-timeout")) choose_idle_timeout(run, plan);
  read_ledger_options(arguments, plan.zone.value_or(Zone()), run);
  read_emit(arguments, run);
  run.bad_records = read_bad_records(arguments, is_live && run.ledger);
  // A sort gives every bad record before any event, so it cannot tell how many came in a row.
  run.bad_records.skips_only_odd &= plan.sources[0].order_by.empty();
  run.memory_limit = read_memory_limit(arguments);

  run.rows_to = arguments.text("output", run.ledger ? "" : "-");
  run.style = read_row_style(arguments, run.rows_to, console.out);
  run.sums_missed = arguments.has("summary");
  if (is_kafka(run.rows_to)) check_topic_output(run);
  if (run.style.is_parquet) check_parquet_output(arguments, run, console.out);
  check_stdout_is_free(arguments, run);
  list_outputs(arguments, run);
  return compile(std::move(plan), std::move(run));
}

Invocation invocation_of(StreamJob job, const Arguments& arguments) {
  Presentation presentation{job.style, arguments.text("summary", "")};
  StreamRequest request{std::move(job)};
  if (arguments.has("listen")) request.listen = parse_listen_address(arguments.text("listen"));
  return {std::move(request), std::move(presentation)};
}

}  // namespace

StreamJob read_run_job(const Arguments& arguments, const Console& console) {
  Plan plan = read_run_plan(arguments);
  return complete_job(arguments, console, std::move(plan),
                      {.input = read_job_input(arguments, arguments.positionals)});
}

Invocation read_run(const Arguments& arguments, const Console& console) {
  return invocation_of(read_run_job(arguments, console), arguments);
}

Invocation read_join(const Arguments& arguments, const Console& console) {
  const InputSource& left = arguments.positionals[0];
  const InputSource& right = arguments.positionals[1];
  if (left.name == "-" && right.name == "-") throw_usage("only one side can be stdin");
  Plan plan = read_join_plan(arguments);
  RunOptions run{.input = read_job_input(arguments, {left}),
                 .right_input = read_job_input(arguments, {right})};
  if (left.is_topic() && right.is_topic() &&
      parse_kafka_address(left.name).topic == parse_kafka_address(right.name).topic) {
    throw_usage("the two sides must be different topics, since offsets are kept by topic");
  }
  return invocation_of(complete_job(arguments, console, std::move(plan), std::move(run)),
                       arguments);
}

}  // namespace wmark
