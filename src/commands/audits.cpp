#include "commands/audits.hpp"

#include "core/text.hpp"

namespace wmark {
namespace {

class SkewCommand : public Audit {
 public:
  explicit SkewCommand(const AuditRequest& request)
      : request_(request), cohorts_(request.job.cohort_column, request.job.watermark.max_future) {}

  void begin_after(Time newest) override { cohorts_.begin_after(newest); }
  void add(const Events& events, std::span<const Watermark> /*watermarks*/) override {
    for (size_t row = events.begin; row < events.end; ++row)
      lags_.add(events.batch->ingest_time[row] - events.batch->event_time[row]);
    cohorts_.add(events);
  }
  void merge(SerialReader& in) override {
    lags_.merge(in);
    cohorts_.merge(in);
  }
  void save(SerialWriter& out, Duration /*chosen_lateness*/) override {
    lags_.save(out);
    cohorts_.save(out);
  }
  AuditResult finish(const StreamFacts& facts, const Notify& /*notify*/) override {
    return SkewResult{{.out_of_order = facts.out_of_order, .lags = std::move(lags_).finish()},
                      request_.cohort_fields,
                      std::move(cohorts_).slowest_first()};
  }

 private:
  const AuditRequest& request_;
  LagHistogram lags_;
  CohortSkewAudit cohorts_;
};

// StreamFacts has all that it shows.
class WatermarkCommand : public Audit {
 public:
  explicit WatermarkCommand(const AuditRequest& request)
      : lateness_(request.job.watermark.lateness) {}

  void add(const Events& /*events*/, std::span<const Watermark> /*watermarks*/) override {}
  void merge(SerialReader& /*in*/) override {}
  void save(SerialWriter& /*out*/, Duration /*chosen_lateness*/) override {}
  AuditResult finish(const StreamFacts& facts, const Notify& /*notify*/) override {
    return WatermarkResult{lateness_, facts};
  }

 private:
  Duration lateness_;
};

// `windows`, `late`, `agg` and `close`.
class WindowsCommand : public Audit {
 public:
  explicit WindowsCommand(const AuditRequest& request)
      : request_(request),
        windows_(request.windows, !request.job.input.files.read.projection.numbers.empty()),
        cohorts_(request.windows, request.job.cohort_column) {}

  void add(const Events& events, std::span<const Watermark> watermarks) override {
    windows_.add(events, watermarks);
    cohorts_.add(events, watermarks);
  }
  void merge(SerialReader& in) override {
    windows_.merge(in);
    cohorts_.merge(in);
  }
  void save(SerialWriter& out, Duration /*chosen_lateness*/) override {
    windows_.save(out);
    cohorts_.save(out);
  }
  AuditResult finish(const StreamFacts& /*facts*/, const Notify& /*notify*/) override {
    WindowAccounts all{request_.windows.size, request_.job.watermark.lateness, windows_.accounts()};
    // A total that overflows must fail now, and not halfway through the printing.
    for (const WindowAccount& account : all.accounts) static_cast<void>(account.total());
    switch (request_.kind) {
      case AuditKind::late:
        return LateResult{std::move(all), request_.cohort_fields, cohorts_.worst_first()};
      case AuditKind::agg: return AggResult{std::move(all), request_.drops_late};
      case AuditKind::close: return CloseResult{std::move(all)};
      default: return WindowsResult{std::move(all)};
    }
  }

 private:
  const AuditRequest& request_;
  WindowAudit windows_;
  CohortLateAudit cohorts_;
};

TuningSpec tuning_spec_of(const AuditRequest& request) {
  TuningSpec spec = request.tuning;
  spec.windows = request.windows;
  spec.cohort_fields = request.cohort_fields;
  spec.cohort_column = request.job.cohort_column;
  return spec;
}

class TuneCommand : public Audit {
 public:
  explicit TuneCommand(const AuditRequest& request)
      : request_(request), audit_(tuning_spec_of(request)) {}

  void add(const Events& events, std::span<const Watermark> watermarks) override {
    audit_.add(events, watermarks);
  }
  void merge(SerialReader& in) override { audit_.merge(in); }
  void save(SerialWriter& out, Duration chosen_lateness) override {
    audit_.save(out, chosen_lateness);
  }
  AuditResult finish(const StreamFacts& facts, const Notify& notify) override {
    if (facts.future > 0) {
      notify(count_of(facts.future, "event") +
             " from the future did not move the watermark; see --max-future");
    }
    TuneResult result{facts, std::move(audit_).finish()};
    result.command =
        request_.run_command + " --lateness " + format_duration(result.tuning.chosen.lateness);
    return result;
  }

 private:
  const AuditRequest& request_;
  LatenessAudit audit_;
};

}  // namespace

std::unique_ptr<Audit> make_audit(const AuditRequest& request) {
  switch (request.kind) {
    case AuditKind::skew: return std::make_unique<SkewCommand>(request);
    case AuditKind::watermark: return std::make_unique<WatermarkCommand>(request);
    case AuditKind::tune: return std::make_unique<TuneCommand>(request);
    default: return std::make_unique<WindowsCommand>(request);
  }
}

AuditResult audit_stream(const AuditRequest& request, const Environment& environment) {
  const std::unique_ptr<Audit> audit = make_audit(request);
  const StreamFacts facts = run_audit(request.job, audit->consumer(), environment);
  return audit->finish(facts, environment.notify);
}

}  // namespace wmark
