#include "cli/tuning_request.hpp"

#include "cli/audit_request.hpp"
#include "cli/shared_flags.hpp"
#include "core/text.hpp"

namespace wmark {

Target read_target(const Arguments& arguments) {
  if (!arguments.has("target")) return {};
  const Decimal percent = arguments.percent("target");
  if (percent == Decimal()) arguments.refuse("target", "is not a share above 0%");
  return {percent};
}

TuningRequest read_tuning_request(const Arguments& arguments) {
  TuningRequest request;
  request.spec.windows = read_window_flags(arguments);
  request.spec.target = read_target(arguments);

  AuditJob& job = request.job;
  job.input = read_input_flags(arguments, arguments.positionals, Need::optional);
  job.input.files.read.keeps_whole_seconds = true;
  Projection& projection = job.input.files.read.projection;
  add_amount(arguments, projection);
  job.bad_records = read_bad_record_flags(arguments);
  job.watermark = read_watermark_flags(arguments, job.input, kDefaultMaxFuture);
  if (job.watermark.idle_timeout) projection.ingest = Need::required;
  job.refuses_disorder = true;
  request.spec.cohort_fields = arguments.list("by");
  request.spec.cohort_column = add_cohort_column(request.spec.cohort_fields, job);
  return request;
}

TunedStream tune_stream(const TuningRequest& request, const Console& console) {
  LatenessAudit audit(request.spec);
  const AuditTally tally{std::bind_front(&LatenessAudit::save, &audit),
                         std::bind_front(&LatenessAudit::merge, &audit)};
  const StreamFacts facts = run_audit(request.job, std::bind_front(&LatenessAudit::add, &audit),
                                      console.environment, tally);
  if (facts.future > 0) {
    console.environment.notify(count_of(facts.future, "event") +
                               " from the future did not move the watermark; see --max-future");
  }
  return {facts, std::move(audit).finish()};
}

}  // namespace wmark
