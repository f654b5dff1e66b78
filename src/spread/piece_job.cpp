#include "spread/piece_job.hpp"
#include "engine/operator_kind.hpp"

namespace wmark {

AuditJob reading_of(const StreamJob& job) {
  return {.input = job.input, .bad_records = job.bad_records, .watermark = job.engine.watermark};
}

AuditJob reading_of(const Request& request) {
  if (const auto* audit = std::get_if<AuditRequest>(&request)) return audit->job;
  const auto* stream = std::get_if<StreamRequest>(&request);
  if (stream == nullptr || OperatorKind::of(stream->job.engine.shape)->fixed_windows() == nullptr)
    throw Error(ErrorKind::usage, "only the audits, tune and fixed windows can be spread");
  return reading_of(stream->job);
}

PieceStart::PieceStart(std::string_view saved) {
  SerialReader in(saved);
  events = in.integer();
  newest = in.integer();
  tracker = in.text();
  while (!in.done()) fields_seen.emplace_back(in.text());
}

StreamFacts PieceStart::read(AuditJob job, const AuditConsumer& consumer,
                             const Environment& environment) const {
  job.saved_tracker = tracker;
  job.fields_seen = fields_seen;
  const StreamFacts facts = run_audit(job, consumer, environment);
  if (facts.events != events) {
    throw Error(ErrorKind::bad_data,
                job.input.sources[0].name + " changed between its two readings");
  }
  return facts;
}

}  // namespace wmark
