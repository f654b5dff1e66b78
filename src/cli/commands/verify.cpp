#include "ledger/queries/verify.hpp"

#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"
#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void run_verify(const Arguments& arguments, Console& console) {
  const Style style = read_format_flags(arguments, console.out, OutputFormat::table);
  const Verification result = verify(arguments.positionals[0]);
  const bool is_sound = result.problems.empty();
  if (style.format == OutputFormat::json) {
    JsonWriter json(console.out, style);
    json.begin_object().key("ok").boolean(is_sound).key("rows").number(result.rows);
    json.key("windows").number(result.windows).key("events").number(result.events);
    json.key("counters_checked")
        .boolean(result.counters_were_checked)
        .key("problems")
        .begin_array();
    for (const std::string& problem : result.problems) json.text(problem);
    json.end_array().end_object();
  } else if (style.format == OutputFormat::csv) {
    Table table(console.out, style, {"rows", "windows", "events", "problems"});
    table.number(result.rows)
        .number(result.windows)
        .number(result.events)
        .number(std::ssize(result.problems))
        .finish();
  } else if (is_sound) {
    console.out.write(fmt::format(
        "The books balance: {} in {} are as they were published{}.\n", count_of(result.rows, "row"),
        count_of(result.windows, "window"),
        result.counters_were_checked
            ? ", and with what is open they account for " + count_of(result.events, "event")
            : ". This job's rows cannot be summed against the counters"));
  }
  console.out.flush();
  fail_check(result.problems, console);
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Check that a ledger's books balance",
          .positionals = {"LEDGER"},
          .description =
              "It reads everything: each row against its checksum, sealed plus corrections against "
              "latest, and the counters against both. It exits 5 if anything is amiss.",
          .example = "wm verify job.db",
          .groups = {format_flags()},
          .run = run_verify};
}

}  // namespace wmark
