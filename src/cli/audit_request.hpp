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

[[nodiscard]] std::vector<WindowAccount> audit_windows(const AuditRequest& request,
                                                       const Console& console);

}  // namespace wmark
