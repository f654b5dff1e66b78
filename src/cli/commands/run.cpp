#include "cli/commands/commands.hpp"
#include "cli/run_flags.hpp"
#include "cli/run_request.hpp"

namespace wmark {
namespace {

void run_run(const Arguments& arguments, Console& console) {
  run_and_summarize(read_run_flags(arguments, console), arguments, console);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Run a streaming job: publish each window once, and correct it for late events",
      .positionals = {"SOURCE..."},
      .description =
          "--lateness is required, and --size or --gap; `wm tune` recommends a lateness.",
      .example =
          "wm run events.jsonl --size 10m --lateness 30s --by region\n"
          "wm run events.jsonl --size 1d --step 1m --lateness 30s --distinct user \\\n"
          "    --ledger visitors.db",
      .groups = run_flags(),
      .run = run_run};
}

}  // namespace wmark
