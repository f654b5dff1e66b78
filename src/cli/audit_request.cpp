#include "cli/audit_request.hpp"

#include "cli/dedupe_flags.hpp"
#include "cli/shared_flags.hpp"

namespace wmark {

std::vector<FlagGroup> audit_flags() {
  return {{"Windows",
           {kSizeFlag,
            kLatenessFlag,
            {"policy", "drop|update",
             "For agg: late events update their window (the default), or drop."},
            kOffsetFlag,
            kZoneFlag}},
          format_flags(),
          input_flags(),
          watermark_flags(),
          dedupe_flags()};
}

std::vector<FlagGroup> cohort_audit_flags() {
  std::vector<FlagGroup> groups = audit_flags();
  groups.insert(groups.begin() + 1, {"Cohorts", {kCohortFlag}});
  return groups;
}

std::optional<size_t> add_cohort_column(const std::vector<std::string>& fields, AuditJob& job) {
  if (fields.empty()) return std::nullopt;
  return job.input.files.read.projection.add_key(fields);
}

AuditRequest read_audit_request(const Arguments& arguments, const Console& console,
                                AuditNeeds needs) {
  AuditRequest request;
  AuditJob& job = request.job;
  if (needs.size || arguments.has("size")) request.windows = read_window_flags(arguments);
  request.drops_late = arguments.choice<bool>("policy", {{"drop", true}, {"update", false}}, false);
  request.style = read_format_flags(arguments, console.out, OutputFormat::json);

  job.input = read_input_flags(arguments, arguments.positionals, needs.ingest);
  job.input.files.read.keeps_whole_seconds = true;
  Projection& projection = job.input.files.read.projection;
  if (needs.amounts) add_amount(arguments, projection);
  job.bad_records = read_bad_record_flags(arguments);
  job.watermark = read_watermark_flags(arguments, job.input, std::nullopt);
  if (job.watermark.idle_timeout) projection.ingest = Need::required;
  if (needs.lateness || arguments.has("lateness")) {
    job.watermark.lateness = arguments.duration("lateness", Arguments::Least::zero);
  }
  job.dedupe = read_dedupe_flags(arguments, projection);
  job.memory_limit = read_memory_flag(arguments);
  job.warns_of_future = needs.lateness && !arguments.has("max-future");
  return request;
}

std::vector<WindowAccount> audit_windows(const AuditRequest& request, const Console& console,
                                         const AuditConsumer& also, const AuditTally& tally) {
  WindowAudit audit(request.windows, !request.job.input.files.read.projection.numbers.empty());
  const auto add = [&](const Events& events, std::span<const Watermark> watermarks) {
    audit.add(events, watermarks);
    if (also) also(events, watermarks);
  };
  run_audit(request.job, add, console.environment, tally.with(audit));
  std::vector<WindowAccount> accounts = audit.accounts();
  // A total that overflows must fail now, and not halfway through the printing.
  for (const WindowAccount& account : accounts) static_cast<void>(account.total());
  return accounts;
}

}  // namespace wmark
