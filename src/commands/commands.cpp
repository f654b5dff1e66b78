#include "commands/commands.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "engine/operator_kind.hpp"
#include "input/kafka/positions.hpp"
#include "input/sources/counted_files.hpp"
#include "monitor/monitor.hpp"
#include "report/ledger_report.hpp"

namespace wmark {
namespace {

std::function<std::string()> page_maker(const StreamJob& job) {
  if (!job.ledger || OperatorKind::of(job.engine.shape)->fixed_windows() == nullptr) return nullptr;
  return [path = job.ledger->path] { return ledger_html(path, {.refresh = 10 * kSecond}); };
}

// A report is passed around, so it does not tell where the files are kept.
std::string name_of_sources(std::vector<std::string> sources) {
  for (std::string& source : sources) {
    const std::filesystem::path path(source);
    source = source == "-" ? "stdin" : (path.has_filename() ? path : path.parent_path()).filename();
  }
  return absl::StrJoin(sources, ", ");
}

struct Performer {
  CommandResult operator()(StreamRequest& request) const {
    StreamJob& job = request.job;
    std::optional<Monitor> monitor;
    if (request.listen) {
      job.observer = &monitor.emplace(*request.listen, page_maker(job));
      console.environment.notify("listening on " + monitor->url());
    }
    // Any other job must die of the signal, or its partial result would pass for a whole one.
    if (job.ledger || job.is_endless()) console.catch_signals();
    return StreamResult{run_stream(job, console.out, console.environment), job.ledger.has_value(),
                        job.is_final};
  }

  CommandResult operator()(AuditRequest& request) const {
    return audit_stream(request, console.environment);
  }

  CommandResult operator()(BackfillRequest& request) const {
    return BackfillOutcome{run_backfill(request.job, console.environment), request.group_fields,
                           request.job.is_dry_run};
  }

  CommandResult operator()(StatusRequest& request) const {
    Status status = read_status(*request.ledger);
    Health health = check_health(*request.ledger, status, request.limits);
    return StatusResult{std::move(status), std::move(health), request.fails_on_problems};
  }

  CommandResult operator()(SourcesRequest& request) const {
    const std::vector<SourcePosition> positions = Ledger(request.ledger_path).sources();
    SourcesResult result{summarize_files(positions)};
    std::ranges::move(summarize_partitions(positions), std::back_inserter(result.sources));
    return result;
  }

  CommandResult operator()(VerifyRequest& request) const { return verify(request.ledger_path); }

  CommandResult operator()(EventsReportRequest& request) const {
    const AuditRequest& tune = request.tune;
    auto tuned = std::get<TuneResult>(audit_stream(tune, console.environment));
    Report report{.source = name_of_sources(names_of(tune.job.input.sources)),
                  .windows = tune.windows,
                  .policy = request.policy,
                  .lateness_was_given = tune.tuning.lateness.has_value(),
                  .tuning = std::move(tuned.tuning),
                  .out_of_order = tuned.facts.out_of_order,
                  .future = tuned.facts.future,
                  .bad = tuned.facts.bad};
    apply_policy(report);
    return report;
  }

  CommandResult operator()(LedgerReportRequest& request) const {
    return report_on_ledger(request.ledger_path, request.target);
  }

  CommandResult operator()(LedgerRows& rows) const { return std::move(rows); }
  CommandResult operator()(LedgerChanges& changes) const { return std::move(changes); }
  CommandResult operator()(SampleSpec& sample) const { return sample; }

  Console& console;
};

// Tells each problem, and fails with exit code 5 if there is any.
void fail_check(const std::vector<std::string>& problems, const Notify& notify) {
  if (problems.empty()) return;
  std::for_each(problems.begin(), problems.end() - 1, notify);
  throw Error(ErrorKind::check_failed, problems.back());
}

}  // namespace

CommandResult perform(Request request, Console& console) {
  return std::visit(Performer{console}, request);
}

void throw_if_failed(const CommandResult& result, const Notify& notify) {
  if (const auto* verification = std::get_if<Verification>(&result))
    fail_check(verification->problems, notify);
  const auto* status = std::get_if<StatusResult>(&result);
  if (status != nullptr && status->fails_on_problems) fail_check(status->health.problems, notify);
  const auto* backfill = std::get_if<BackfillOutcome>(&result);
  if (backfill == nullptr || !backfill->recount.needs_consent) return;
  const auto emptied =
      std::ranges::count_if(backfill->recount.windows, &RecountedWindow::is_emptied);
  throw Error(
      ErrorKind::usage,
      "nothing was changed: the files have no events for " + count_of(emptied, "window") +
          " that the ledger has some for; add the missing files, narrow the range, or pass --yes");
}

}  // namespace wmark
