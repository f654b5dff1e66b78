#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "audit/cohort_audits.hpp"
#include "audit/lateness_audit.hpp"
#include "audit/window_audit.hpp"
#include "job/audit_job.hpp"

// The six audit commands and `tune`, each of which reads a stream once and sums it up.
namespace wmark {

enum class AuditKind { skew, watermark, windows, late, agg, close, tune };

struct AuditRequest {
  AuditKind kind = AuditKind::skew;
  AuditJob job;
  WindowSpec windows;
  std::vector<std::string> cohort_fields;
  bool drops_late = false;  // For agg.
  // For tune. The windows and cohorts of `tuning` are taken from the members above.
  TuningSpec tuning;
  std::string run_command;  // The `wm run` command that reads the same events, less its lateness.
};

struct SkewResult {
  Skew whole;
  std::vector<std::string> cohort_fields;
  std::vector<Skew> cohorts;  // Slowest first.
};

struct WatermarkResult {
  Duration lateness = 0;
  StreamFacts facts;
};

// What `windows`, `late`, `agg` and `close` each show a part of.
struct WindowAccounts {
  Duration size = 0;
  Duration lateness = 0;
  std::vector<WindowAccount> accounts;  // In order of time.
};
struct WindowsResult : WindowAccounts {};
struct CloseResult : WindowAccounts {};
struct AggResult : WindowAccounts {
  bool drops_late = false;
};
struct LateResult : WindowAccounts {
  std::vector<std::string> cohort_fields;
  std::vector<CohortOutcome> cohorts;  // Worst first.
};

struct TuneResult {
  StreamFacts facts;
  Tuning tuning;
  std::string command;  // The `wm run` command that follows the advice.
};

using AuditResult = std::variant<SkewResult, WatermarkResult, WindowsResult, LateResult, AggResult,
                                 CloseResult, TuneResult>;

// What one command gathers from events. For a stream that is read in pieces, each piece has its own
// Audit and saves it, and a fresh one merges those in the order of the pieces.
class Audit {
 public:
  Audit() = default;
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;
  virtual ~Audit() = default;

  // Comes before a piece's events, with the newest event time of the pieces before it.
  virtual void begin_after(Time /*newest*/) {}
  // See AuditConsumer.
  virtual void add(const Events& events, std::span<const Watermark> watermarks) = 0;
  virtual void merge(SerialReader& in) = 0;

  // Either of these uses the audit up. Only tune needs the lateness that it chose.
  virtual void save(SerialWriter& out, Duration chosen_lateness) = 0;
  [[nodiscard]] virtual AuditResult finish(const StreamFacts& facts, const Notify& notify) = 0;

  [[nodiscard]] AuditConsumer consumer() { return std::bind_front(&Audit::add, this); }
};

// The request must outlive the audit.
[[nodiscard]] std::unique_ptr<Audit> make_audit(const AuditRequest& request);

// Reads the request's whole input on this machine.
[[nodiscard]] AuditResult audit_stream(const AuditRequest& request, const Environment& environment);

}  // namespace wmark
