// The requests of the six audit commands, `tune`, `report` and `gen`.
#include "core/text.hpp"
#include "job/compile.hpp"
#include "ledger/ledger_file.hpp"
#include "options/input_options.hpp"
#include "options/output_options.hpp"
#include "options/plan_options.hpp"
#include "options/readers.hpp"

namespace wmark {
namespace {

// What one of the six requires. Each also checks the options that it accepts and does not use.
struct AuditNeeds {
  bool size = false;
  bool lateness = false;
  AuditColumns columns;
};

AuditNeeds needs_of(AuditKind kind) {
  switch (kind) {
    case AuditKind::skew: return {.columns = {.ingest = Need::required}};
    case AuditKind::watermark: return {.lateness = true};
    case AuditKind::windows:
      return {.size = true, .columns = {.amount = true, .ingest = Need::unused}};
    case AuditKind::late: return {.size = true, .lateness = true};
    default: return {.size = true, .lateness = true, .columns = {.amount = true}};
  }
}

AuditJob read_audit_input(const Arguments& arguments) {
  return {.input = read_input(arguments, arguments.positionals),
          .bad_records = read_bad_records(arguments)};
}

Target read_target(const Arguments& arguments) {
  if (!arguments.has("target")) return {};
  const Decimal percent = arguments.percent("target");
  if (percent == Decimal()) arguments.refuse("target", "is not a share above 0%");
  return {percent};
}

// What `tune` and `report` share.
AuditRequest read_tuning(const Arguments& arguments) {
  AuditRequest request{.kind = AuditKind::tune,
                       .windows = read_windows(arguments),
                       .cohort_fields = arguments.list("by"),
                       .tuning = {.target = read_target(arguments)}};
  const Plan plan = read_audit_plan(arguments, kDefaultMaxFuture);
  request.job = compile_audit(plan, {true, Need::optional, request.cohort_fields},
                              read_audit_input(arguments));
  request.job.refuses_disorder = true;
  return request;
}

// The options that decide which events are late. They are listed, so that no secret is ever echoed.
constexpr std::array kOptionsForRun{
    "size",         "slide",    "step",     "offset",       "tz",           "event-time",
    "ingest-time",  "amount",   "id",       "time-unit",    "time-pattern", "input-tz",
    "decimal-mark", "optional", "currency", "quote",        "encoding",     "unnest",
    "input-format", "order-by", "on-bad",   "partition-by", "partitions",   "idle-timeout",
    "max-future",   "advance"};

std::string run_command_like(const Arguments& arguments, const AuditJob& job) {
  std::string command = "wm run";
  for (const std::string& source : names_of(arguments.positionals)) {
    const bool looks_like_flag = source.size() > 1 && source.starts_with('-');
    command += " " + shell_word(looks_like_flag ? "./" + source : source);
  }
  for (const std::string flag : kOptionsForRun) {
    for (const std::string& value : arguments.all(flag)) {
      command += " --" + flag + (value.starts_with('-') ? "=" : " ") + shell_word(value);
    }
  }
  if (arguments.has("keep-order")) command += " --keep-order";
  if (job.bad_records.skips && !arguments.has("on-bad")) command += " --on-bad skip";
  if (job.watermark.idle_timeout) command += " --replay";
  return command;
}

bool names_a_ledger(const Arguments& arguments) {
  if (arguments.positionals.size() != 1) return false;
  const std::string& path = arguments.positionals[0].name;
  if (path == "-" || arguments.positionals[0].table || path.contains("://")) return false;
  // Without --size, a path that leads nowhere was meant as a ledger.
  return looks_like_ledger(path) || (!arguments.has("size") && stamp_of(path) == FileStamp());
}

LedgerReportRequest read_ledger_report(const Arguments& arguments, const Notify& notify) {
  for (const std::string name : {"size", "lateness", "policy", "by", "offset", "tz"}) {
    if (arguments.has(name))
      notify("--" + name + " is ignored, since a ledger has its job's settings");
  }
  return {arguments.positionals[0].name, read_target(arguments)};
}

EventsReportRequest read_events_report(const Arguments& arguments, const std::string& folder) {
  AuditRequest tune = read_tuning(arguments);
  tune.tuning.least_default = kSecond;
  if (arguments.has("lateness"))
    tune.tuning.lateness = arguments.duration("lateness", Arguments::Least::zero);
  std::ranges::copy(report_paths(folder), std::back_inserter(tune.job.input.outputs));
  return {std::move(tune), arguments.choice("policy", kPolicyNames).value_or(Policy::update)};
}

}  // namespace

Invocation read_audit(AuditKind kind, const Arguments& arguments, const Console& console) {
  AuditNeeds needs = needs_of(kind);
  AuditRequest request{.kind = kind};
  if (needs.size || arguments.has("size")) request.windows = read_windows(arguments);
  request.drops_late = arguments.choice<bool>("policy", {{"drop", true}, {"update", false}}, false);
  Presentation presentation{read_style(arguments, console.out, OutputFormat::json)};

  Plan plan = read_audit_plan(arguments, std::nullopt);
  if (needs.lateness || arguments.has("lateness"))
    plan.watermark.lateness = arguments.duration("lateness", Arguments::Least::zero);
  request.cohort_fields = needs.columns.cohort_fields = arguments.list("by");
  AuditJob job = read_audit_input(arguments);
  job.memory_limit = read_memory_limit(arguments);
  job.warns_of_future = needs.lateness && !arguments.has("max-future");
  request.job = compile_audit(plan, needs.columns, std::move(job));
  return {std::move(request), std::move(presentation)};
}

Invocation read_tune(const Arguments& arguments, const Console& console) {
  AuditRequest request = read_tuning(arguments);
  if (arguments.has("current"))
    request.tuning.current = arguments.duration("current", Arguments::Least::zero);
  request.run_command = run_command_like(arguments, request.job);
  return {std::move(request), {read_style(arguments, console.out, OutputFormat::table)}};
}

Invocation read_report(const Arguments& arguments, const Console& console) {
  Presentation presentation{
      .style = read_style(arguments, console.out, OutputFormat::table),
      .language = arguments.choice<Language>(
          "lang", {{"en", Language::english}, {"ko", Language::korean}}, Language::english),
      .report_folder = arguments.text("out", "")};
  if (names_a_ledger(arguments))
    return {read_ledger_report(arguments, console.environment.notify), presentation};
  return {read_events_report(arguments, presentation.report_folder), presentation};
}

Invocation read_gen(const Arguments& arguments, const Console& /*console*/) {
  SampleSpec spec;
  spec.events = arguments.integer("events", 0, spec.events);
  spec.seed = arguments.integer("seed", 0, spec.seed);
  spec.keys = arguments.integer("keys", 1, spec.keys);
  spec.users = arguments.integer("users", 1, spec.events / 10 + 1);
  spec.span = arguments.duration("span", Arguments::Least::above_zero, spec.span);
  const std::string path = arguments.text("output", "-");
  if (path.empty()) arguments.refuse("output", "is not the name of a file");
  check_names_plain_text(path);
  return {spec, {.destination = path}};
}

}  // namespace wmark
