#include "ledger/queries/show.hpp"

#include "cli/commands/commands.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"
#include "output/row_writer.hpp"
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

  const Style style = read_ledger_style(arguments, console.out, shape);
  const auto rows = make_row_writer(console.out, shape, {style, query.view != open});
  bool has_rows = false;
  show(ledger, query, [&](const Row& row) {
    rows->write(row);
    has_rows = true;
  });
  rows->flush();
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
                     format_flags()},
          .run = run_show};
}

}  // namespace wmark
