#pragma once

#include <string>
#include <vector>

#include "job/audit_job.hpp"
#include "job/backfill_job.hpp"
#include "job/stream_job.hpp"
#include "plan/plan.hpp"

// Turns a Plan, whose columns have names, into jobs whose columns have numbers. This is the only
// place that lays out a batch; JobShape and JoinShape describe the layout that the engine expects.
//
// In each function, the InputOptions that are passed in say only where the events are and how they
// are fetched. The plan fills in the rest.
namespace wmark {

[[nodiscard]] StreamJob compile(Plan plan, RunOptions run);

// What an audit reads of each event, beside its time.
struct AuditColumns {
  bool amount = false;
  Need ingest = Need::advisory;
  std::vector<std::string> cohort_fields;
};

// An audit takes the place of the plan's last stage, so the plan needs none.
[[nodiscard]] AuditJob compile_audit(const Plan& plan, const AuditColumns& columns, AuditJob job);

// Runs the ledger's plan over a backfill's files. `source` is the plan's own, with any changes that
// these files need.
[[nodiscard]] BackfillJob compile_backfill(const Ledger& ledger, const SourcePlan& source,
                                           size_t memory_limit, BackfillJob job);

}  // namespace wmark
