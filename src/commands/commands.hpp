#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "commands/audits.hpp"
#include "commands/console.hpp"
#include "gen/sample_stream.hpp"
#include "job/backfill_job.hpp"
#include "job/stream_job.hpp"
#include "ledger/queries/explain.hpp"
#include "ledger/queries/show.hpp"
#include "ledger/queries/verify.hpp"
#include "monitor/web_server.hpp"
#include "report/health.hpp"
#include "report/report.hpp"

// Every command as a typed request, and the typed result that it gives.
namespace wmark {

// `run` and `join`. Their rows go to the job's output as they are published.
struct StreamRequest {
  StreamJob job;
  std::optional<ListenAddress> listen;
};
struct StreamResult {
  StreamSummary summary;
  bool has_ledger = false;
  bool was_final = false;
};

struct BackfillRequest {
  BackfillJob job;
  std::vector<std::string> group_fields;
};
struct BackfillOutcome {
  BackfillResult recount;
  std::vector<std::string> group_fields;
  bool was_dry_run = false;
};

struct StatusRequest {
  std::shared_ptr<Ledger> ledger;
  HealthLimits limits;
  bool fails_on_problems = false;
};
struct StatusResult {
  Status status;
  Health health;
  bool fails_on_problems = false;
};

struct SourcesRequest {
  std::string ledger_path;
};
struct SourcesResult {
  std::vector<SourceSummary> sources;
};

struct VerifyRequest {
  std::string ledger_path;
};

struct EventsReportRequest {
  AuditRequest tune;
  Policy policy = Policy::update;
};
struct LedgerReportRequest {
  std::string ledger_path;
  Target target;
};

// These answers, like gen's SampleSpec, may be larger than memory. So each is its own result, which
// is evaluated as it is printed. The ledger holds one snapshot meanwhile.
struct LedgerRows {
  std::shared_ptr<Ledger> ledger;
  ShowQuery query;
};
struct LedgerChanges {
  std::shared_ptr<Ledger> ledger;
  ExplainQuery query;
  bool lists_events = false;
};

using Request = std::variant<StreamRequest, AuditRequest, BackfillRequest, StatusRequest,
                             SourcesRequest, VerifyRequest, EventsReportRequest,
                             LedgerReportRequest, LedgerRows, LedgerChanges, SampleSpec>;

using CommandResult =
    std::variant<StreamResult, AuditResult, BackfillOutcome, StatusResult, SourcesResult,
                 Verification, Report, LedgerRows, LedgerChanges, SampleSpec>;

[[nodiscard]] CommandResult perform(Request request, Console& console);

// Throws if the result is a failed check, or a backfill that was refused. A front end calls this
// after printing, since the result shows why.
void throw_if_failed(const CommandResult& result, const Notify& notify);

}  // namespace wmark
