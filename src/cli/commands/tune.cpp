#include <array>

#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "cli/shared_flags.hpp"
#include "cli/tuning_request.hpp"
#include "core/text.hpp"
#include "report/tuning_output.hpp"

namespace wmark {
namespace {

// The flags that decide which events are late. They are listed, so that no secret is ever echoed.
constexpr std::array kFlagsForRun{
    "size",         "slide",    "step",     "offset",       "tz",           "event-time",
    "ingest-time",  "amount",   "id",       "time-unit",    "time-pattern", "input-tz",
    "decimal-mark", "optional", "currency", "quote",        "encoding",     "unnest",
    "input-format", "order-by", "on-bad",   "partition-by", "partitions",   "idle-timeout",
    "max-future",   "advance"};

std::string advised_command(const Arguments& arguments, const AuditJob& job, Duration lateness) {
  std::string command = "wm run";
  for (const std::string& source : arguments.positionals) {
    const bool looks_like_flag = source.size() > 1 && source.starts_with('-');
    command += " " + shell_word(looks_like_flag ? "./" + source : source);
  }
  for (const std::string flag : kFlagsForRun) {
    for (const std::string& value : arguments.all(flag)) {
      command += " --" + flag + (value.starts_with('-') ? "=" : " ") + shell_word(value);
    }
  }
  if (arguments.has("keep-order")) command += " --keep-order";
  if (job.bad_records.skips && !arguments.has("on-bad")) command += " --on-bad skip";
  if (job.watermark.idle_timeout) command += " --replay";
  return command + " --lateness " + format_duration(lateness);
}

void run_tune(const Arguments& arguments, Console& console) {
  TuningRequest request = read_tuning_request(arguments);
  if (arguments.has("current")) {
    request.spec.current = arguments.duration("current", Arguments::Least::zero);
  }
  const Style style = read_format_flags(arguments, console.out, OutputFormat::table);
  const Tuning tuning = tune_stream(request, console).tuning;
  const std::string command = advised_command(arguments, request.job, tuning.chosen.lateness);
  switch (style.format) {
    case OutputFormat::json: write_tuning_json(tuning, command, style, console.out); break;
    case OutputFormat::table: draw_tuning(tuning, command, style, console.out); break;
    case OutputFormat::csv: write_tuning_csv(tuning, style, console.out); break;
  }
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .summary = "Choose the lateness: what each one would cost, from one reading",
          .positionals = {"FILE..."},
          .description =
              "It advises the least lateness that keeps the target share of events on time. "
              "--size is required. Memory follows the number of different lags, windows and "
              "cohorts; events that may be late wait in a temporary file, at 32 bytes each.",
          .example = "wm tune events.jsonl --size 1m --target 99.5% --by region --current 30s",
          .groups = {{"Advice",
                      {kTargetFlag,
                       kCohortFlag,
                       {"current", "D", "Also show what this lateness, today's, loses."}}},
                     {"Windows", {kSizeFlag, kSlideFlag, kStepFlag, kOffsetFlag, kZoneFlag}},
                     format_flags(),
                     input_flags(),
                     watermark_flags()},
          .run = run_tune};
}

}  // namespace wmark
