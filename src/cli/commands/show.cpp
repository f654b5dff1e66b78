#include "ledger/queries/show.hpp"

#include "cli/commands/commands.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/row_flags.hpp"
#include "kafka/address.hpp"
#include "ledger/ledger_file.hpp"
#include "output/row_writer.hpp"
#include "output/whole_file.hpp"
#include "report/explanation.hpp"

namespace wmark {
namespace {

std::string why_no_rows(const ShowQuery& query, const Ledger& ledger) {
  using enum ShowQuery::View;
  std::string text = query.view == open ? "no open window" : "no rows";
  if (query.view == corrections) text = "no corrections";
  if (query.view == missed) text = "no missed events";
  text += describe_selection(query.range, query.groups);
  if (query.as_of == kNever) {
    const bool may_be_open = query.view == latest || query.view == sealed;
    return text + (may_be_open ? "; --view open shows the windows that have not sealed" : "");
  }
  return text + " had been published by --as-of" +
         (ledger.checkpoint().replays ? ""
                                      : "; without --replay, rows carry the time of their run");
}

FlagGroup show_output_flags() {
  FlagGroup group = row_format_flags();
  // Not --output: a job's config file serves `show` too, which must not replace the job's rows.
  group.flags.insert(group.flags.begin(), {"save", "FILE", "Write the rows to this file.", 'o'});
  return group;
}

std::string read_save_flag(const Arguments& arguments) {
  std::string path = arguments.text("save", "-");
  if (path.empty() || is_kafka(path)) arguments.refuse("save", "is not the name of a file");
  for (const std::string& own : files_of_ledger(arguments.positionals[0])) {
    if (path != "-" && stamp_of(path).is_same_file(stamp_of(own)))
      arguments.refuse("save", "would replace the ledger; give another name");
  }
  return path;
}

void run_show(const Arguments& arguments, Console& console) {
  using enum ShowQuery::View;
  Ledger ledger(arguments.positionals[0]);
  const JobShape& shape = ledger.shape();
  const ShowQuery query{arguments.choice<ShowQuery::View>("view",
                                                          {{"latest", latest},
                                                           {"sealed", sealed},
                                                           {"corrections", corrections},
                                                           {"missed", missed},
                                                           {"open", open}},
                                                          latest),
                        read_time_flag(arguments, "as-of", shape).value_or(kNever),
                        read_range_flags(arguments, shape),
                        GroupFilter(arguments.all("where"), shape.by)};
  if (query.view == open && arguments.has("as-of"))
    throw_usage("open windows have no history, so no --as-of");

  const std::string rows_to = read_save_flag(arguments);
  Style style = read_row_format_flags(arguments, rows_to, console.out);
  style.zone = shape.zone();
  std::optional<WholeFile> file;
  Output& out = rows_to == "-" ? console.out : file.emplace(rows_to).out();
  const auto rows = make_row_writer(out, shape, {style, query.view != open});
  bool has_rows = false;
  show(ledger, query, [&](const Row& row) {
    rows->write(row);
    has_rows = true;
  });
  rows->finish();
  if (file) file->commit();
  if (!has_rows && style.format == OutputFormat::table)
    console.environment.notify(why_no_rows(query, ledger));
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "Print a ledger's numbers, as they are or as they were",
          .positionals = {"LEDGER"},
          .description = "Rows have the shape of those of `wm run`, with when each was published.",
          .example = "wm show job.db --from 2026-01-01 --to 2026-01-02 --as-of 2026-01-02T06:00Z",
          .groups = {{kTimeFlagsTitle,
                      {{"view", "latest|sealed|corrections|missed|open",
                        "Which rows to print (default: latest)."},
                       {"as-of", "T", "Only what had been published by T, on the job's clock."},
                       kFromFlag,
                       kToFlag,
                       kWhereFlag}},
                     show_output_flags()},
          .run = run_show};
}

}  // namespace wmark
