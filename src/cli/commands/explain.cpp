#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"
#include "input/projection.hpp"
#include "report/explanation.hpp"

namespace wmark {
namespace {

size_t read_value_flag(const Arguments& arguments, const Ledger& ledger) {
  const std::vector<std::string> names = ledger.shape().value_names();
  if (!arguments.has("value")) return main_value_of(ledger);
  const auto value =
      static_cast<size_t>(std::ranges::find(names, arguments.text("value")) - names.begin());
  if (value == names.size())
    arguments.refuse("value", "is not one of the job's; " + list_fields(names));
  if (!ledger.shape().has_delta(value)) {
    arguments.refuse("value",
                     "is not a count or a sum, so its change cannot be split by cause; the JSON "
                     "gives it before and after");
  }
  return value;
}

void run_explain(const Arguments& arguments, Console& console) {
  Ledger ledger(arguments.positionals[0]);
  const JobShape& shape = ledger.shape();
  const ExplainQuery query{read_time_flag(arguments, "since", shape),
                           read_time_flag(arguments, "until", shape).value_or(kNever),
                           read_range_flags(arguments, shape),
                           GroupFilter(arguments.all("where"), shape.by),
                           read_value_flag(arguments, ledger)};
  if (query.since && *query.since > query.until) throw_usage("--until must not be before --since");
  write_explanation(ledger, query, arguments.has("events"),
                    read_ledger_style(arguments, console.out, shape), console.out);
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Say why a published number changed",
      .positionals = {"LEDGER"},
      .description =
          "For each window that changed: before, plus late events, plus backfills, equals after.",
      .example =
          "wm explain job.db --since 1d\n"
          "wm explain job.db --from 2026-01-01T00:00Z --to 2026-01-01T01:00Z --events",
      .groups = {{kTimeFlagsTitle,
                  {{"since", "T",
                    "Compare with what had been published by T (default: each window's seal)."},
                   {"until", "T", "Leave out what was published after T."},
                   kFromFlag,
                   kToFlag,
                   kWhereFlag,
                   {"value", "NAME",
                    "The count or sum to rank by and to show in a table (default: the first "
                    "distinct count or sum, else the amount)."},
                   {"events", "", "List the late events too."}}},
                 format_flags()},
      .run = run_explain};
}

}  // namespace wmark
