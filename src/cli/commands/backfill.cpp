#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/dedupe_flags.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"
#include "core/text.hpp"
#include "job/backfill_job.hpp"
#include "ledger/ledger_file.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

BackfillJob read_backfill_flags(Arguments arguments, const Ledger& ledger) {
  const JobShape& shape = ledger.shape();
  const Arguments given = arguments;
  for (const auto& [flag, value] : ledger.checkpoint().input_flags) {
    if (!given.has(flag)) arguments.flags[flag].push_back(value);
  }
  for (const char* flag : {"from", "to", "reason"}) static_cast<void>(arguments.text(flag));
  if (std::ranges::any_of(arguments.positionals, is_kafka)) {
    throw_usage(
        "backfill reads files, not topics; export the topic's values as JSON Lines first, and give "
        "that file");
  }
  BackfillJob job{.ledger_path = arguments.positionals[0],
                  .range = read_range_flags(arguments, shape),
                  .reason = arguments.text("reason"),
                  .input = read_input_flags(
                      arguments, {arguments.positionals.begin() + 1, arguments.positionals.end()},
                      Need::advisory),
                  .bad_records = read_bad_record_flags(arguments),
                  .is_dry_run = arguments.has("dry-run"),
                  .may_empty_windows = arguments.has("yes")};
  job.id_column = project_job(arguments, shape, job.input.files.read.projection);
  Projection& projection = job.input.files.read.projection;
  job.dedupe = read_dedupe_flags(arguments, projection);
  job.input.files.identity_keys = job.id_column + 1;
  job.input.files.dedupes = job.dedupe.has_value();
  job.input.files.rotated = arguments.has("rotated");
  // Files that lack the job's amount would otherwise take it to zero.
  const std::vector<std::string>& seen = ledger.checkpoint().fields_seen;
  projection.numbers[0].field.is_default &= std::ranges::find(seen, shape.amount) == seen.end();
  if (job.dedupe) {
    // Which of two repeats counts depends on the order, and on when the first is forgotten.
    if (!shape.partition_by.empty()) arguments.flags["partition-by"] = {shape.partition_by};
    if (shape.partition_by.empty()) arguments.flags.erase("partitions");
    job.partitions =
        read_watermark_flags(arguments, job.input, ledger.engine_spec().watermark.max_future);
    // An export may lack the field, as it does for a topic's partitions.
    if (const auto column = job.partitions.partition_column)
      projection.keys[*column][0].is_default = true;
  } else {
    job.input.order_by.clear();
  }
  std::ranges::move(files_of_ledger(job.ledger_path), std::back_inserter(job.input.outputs));
  return job;
}

void print_backfill_json(const BackfillResult& result, const JobShape& shape, const Style& style,
                         Output& out) {
  JsonWriter json(out, style);
  json.begin_object()
      .key("applied")
      .boolean(result.was_applied)
      .key("events")
      .number(result.events);
  json.key("windows").begin_array();
  for (const RecountedWindow& recounted : result.windows) {
    json.begin_object().window(recounted.window);
    json.key("before").totals(recounted.before).key("after").totals(recounted.after);
    json.key("groups_changed").number(recounted.groups_changed).key("groups_removed").begin_array();
    for (const std::string& group : recounted.groups_removed) json.group(group, shape.by);
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

void print_backfill_table(const BackfillResult& result, const JobShape& shape, const Style& style,
                          Output& out) {
  constexpr size_t kMostNamed = 3;
  Table table(out, style,
              {"window_start", "window_end", "events_before", "events_after", "amount_before",
               "amount_after", "removed"});
  for (const auto& [window, before, after, changed, removed] : result.windows) {
    table.time(window.start).time(window.end).number(before.events).number(after.events);
    table.number(before.amount).number(after.amount);
    std::string names;
    for (size_t index = 0; index < std::min(removed.size(), kMostNamed); ++index) {
      names += (index > 0 ? "; " : "") + describe_key(removed[index], shape.by);
    }
    if (removed.size() > kMostNamed)
      names += fmt::format(" and {} more", removed.size() - kMostNamed);
    table.text(after.events == 0 ? "everything" : names);
  }
  if (style.format == OutputFormat::csv || !result.windows.empty()) table.finish();
}

void run_backfill_command(const Arguments& arguments, Console& console) {
  const auto [job, shape] = [&] {
    const Ledger ledger(arguments.positionals[0]);
    return std::pair(read_backfill_flags(arguments, ledger), ledger.shape());
  }();
  const Style style = read_ledger_style(arguments, console.out, shape);
  const BackfillResult result = run_backfill(job, console.environment);
  (style.format == OutputFormat::json ? print_backfill_json : print_backfill_table)(
      result, shape, style, console.out);
  console.out.flush();

  if (result.needs_consent) {
    const auto emptied = std::ranges::count_if(result.windows, &RecountedWindow::is_emptied);
    throw_usage(
        "nothing was changed: the files have no events for " + count_of(emptied, "window") +
        " that the ledger has some for; add the missing files, narrow the range, or pass --yes");
  }
  console.environment.notify(fmt::format("recounted {}; {} {}", count_of(result.events, "event"),
                                         count_of(std::ssize(result.windows), "window"),
                                         job.is_dry_run ? "would change" : "changed"));
}

}  // namespace

Command backfill_command() {
  FlagGroup input = input_flags();
  input.flags.push_back(
      {"rotated", "", "Count all the files, even if some look like versions of one."});
  input.title = "Input (field and time flags default to those of the job's last run)";
  return {
      .name = "backfill",
      .summary = "Recount sealed windows from corrected files",
      .positionals = {"LEDGER", "FILE..."},
      .description =
          "The files must hold every event of the range. Differences become corrections with "
          "the cause "
          "backfill. The range's groups, distinct values and ids are held in memory. --from, "
          "--to and --reason are required.",
      .example =
          "wm backfill job.db events.jsonl --from 2026-01-01T00:00Z \\\n"
          "    --to 2026-01-01T01:00Z --reason \"refunds were missing\" --dry-run",
      .groups = {{kTimeFlagsTitle,
                  {kFromFlag,
                   kToFlag,
                   {"reason", "TEXT", "Why; `wm explain` repeats it."},
                   {"dry-run", "", "Show the differences, and change nothing."},
                   {"yes", "",
                    "Go ahead even where a window would be emptied, or a counted file left out."}}},
                 format_flags(),
                 input},
      .run = run_backfill_command};
}

}  // namespace wmark
