#pragma once

#include <optional>
#include <vector>

#include "audit/window_audit.hpp"
#include "cli/command.hpp"
#include "job/audit_job.hpp"
#include "output/style.hpp"

// What the six audit commands share.
namespace wmark {

// They accept one another's flags, so that a script can pass the same to all.
[[nodiscard]] std::vector<FlagGroup> audit_flags();

inline constexpr Flag kCohortFlag{"by", "F,G",
                                  "Also give the figures of each cohort that these fields name."};

// The audit flags, and --by.
[[nodiscard]] std::vector<FlagGroup> cohort_audit_flags();

// Has the job read the cohorts' fields, if there are any, and returns their key column.
std::optional<size_t> add_cohort_column(const std::vector<std::string>& fields, AuditJob& job);

struct AuditNeeds {
  bool size = false;
  bool lateness = false;
  bool amounts = false;
  Need ingest = Need::advisory;
};

struct AuditRequest {
  AuditJob job;
  WindowSpec windows;
  bool drops_late = false;
  Style style;

  [[nodiscard]] Duration lateness() const { return job.watermark.lateness; }
};

[[nodiscard]] AuditRequest read_audit_request(const Arguments& arguments, const Console& console,
                                              AuditNeeds needs);

// `also` is given the events too, and `tally` is what that gathers.
[[nodiscard]] std::vector<WindowAccount> audit_windows(const AuditRequest& request,
                                                       const Console& console,
                                                       const AuditConsumer& also = {},
                                                       const AuditTally& tally = {});

}  // namespace wmark
