#include "ledger/queries/status.hpp"

#include "cli/commands/commands.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/shared_flags.hpp"
#include "report/status_output.hpp"

namespace wmark {
namespace {

HealthLimits read_limit_flags(const Arguments& arguments) {
  HealthLimits limits;
  limits.max_lag = arguments.duration_or_off("max-lag", Arguments::Least::zero, std::nullopt);
  limits.recent = arguments.duration("recent", Arguments::Least::above_zero, limits.recent);
  if (arguments.has("max-late")) limits.max_late_percent = arguments.percent("max-late");
  return limits;
}

void run_status(const Arguments& arguments, Console& console) {
  const HealthLimits limits = read_limit_flags(arguments);
  Ledger ledger(arguments.positionals[0]);
  const Status status = read_status(ledger);
  const Health health = check_health(ledger, status, limits);
  const bool checks = arguments.has("check");
  // From cron, anything that is printed becomes mail.
  if (!checks || console.out.is_terminal() || arguments.has("format")) {
    write_status(status, health, read_ledger_style(arguments, console.out, ledger.shape()),
                 console.out);
    console.out.flush();
  }
  if (checks) fail_check(health.problems, console);
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Say where a job's watermark is, what holds it, and how much is late",
          .positionals = {"LEDGER"},
          .description = "It reads the last commit, so it works while the job runs.",
          .example = "wm status job.db\nwm status job.db --check --max-late 50%",
          .groups = {{"Checks",
                      {{"check", "",
                        "Exit 5 on a problem: a limit below is passed, a recent record was bad, a "
                        "file is held back, a field has vanished, rows cannot be published, or "
                        "the job died or stopped committing. Off a terminal, print only problems."},
                       {"max-lag", "D", "How far the watermark may be behind the job's clock."},
                       {"max-late", "SHARE",
                        "How much may be late, overall or in one group: 2% or 0.02."},
                       {"recent", "D", "How far back these look (default: 1h)."}}},
                     format_flags()},
          .run = run_status};
}

}  // namespace wmark
