#pragma once

#include "audit/lateness_audit.hpp"
#include "cli/command.hpp"
#include "job/audit_job.hpp"

// What `tune` and `report` share.
namespace wmark {

inline constexpr Flag kTargetFlag{"target", "SHARE",
                                  "The share of events to keep on time (default: 99%)."};

[[nodiscard]] Target read_target(const Arguments& arguments);

struct TuningRequest {
  AuditJob job;
  TuningSpec spec;
};

[[nodiscard]] TuningRequest read_tuning_request(const Arguments& arguments);

struct TunedStream {
  StreamFacts facts;
  Tuning tuning;
};

[[nodiscard]] TunedStream tune_stream(const TuningRequest& request, const Console& console);

}  // namespace wmark
