#include "audit/cohort_audits.hpp"
#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

void print_late_cohorts(const std::vector<CohortOutcome>& cohorts,
                        const std::vector<std::string>& fields, const Style& style, Output& out) {
  std::vector<std::string> headings = fields;
  headings.insert(headings.end(), {"on_time", "late", "late_share"});
  Table table(out, style, headings);
  for (const auto& [key, events, late] : cohorts) {
    table.group(key, fields.size()).number(events - late.events).number(late.events);
    table.figure(style.format == OutputFormat::csv ? share_of(late.events, events).to_string()
                                                   : percent_of(late.events, events));
  }
  table.finish();
}

void write_late_cohorts(const std::vector<CohortOutcome>& cohorts,
                        const std::vector<std::string>& fields, JsonWriter& json) {
  json.key("cohorts").begin_array();
  for (const auto& [key, events, late] : cohorts) {
    json.begin_object(true).key("group").group(key, fields);
    json.key("on_time").number(events - late.events).key("late").number(late.events);
    json.key("late_share").number(share_of(late.events, events)).end_object();
  }
  json.end_array();
}

void print_late_windows(const std::vector<WindowAccount>& accounts, const Style& style,
                        Output& out) {
  Table table(out, style, {"window", "late"});
  for (const WindowAccount& account : accounts) {
    table.time(account.start).number(account.late.events);
  }
  table.finish();
}

void run_late(const Arguments& arguments, Console& console) {
  AuditRequest request = read_audit_request(arguments, console, {.size = true, .lateness = true});
  const std::vector<std::string> fields = arguments.list("by");
  CohortLateAudit cohorts(request.windows, add_cohort_column(fields, request.job));
  std::vector<WindowAccount> accounts =
      audit_windows(request, console, std::bind_front(&CohortLateAudit::add, &cohorts),
                    AuditTally().with(cohorts));
  int64_t on_time = 0;
  int64_t late = 0;
  for (const WindowAccount& account : accounts) {
    on_time += account.sealed.events;
    late += account.late.events;
  }
  std::erase_if(accounts, [](const WindowAccount& account) { return account.late.events == 0; });

  if (request.style.format != OutputFormat::json) {
    if (fields.empty()) {
      print_late_windows(accounts, request.style, console.out);
    } else {
      print_late_cohorts(cohorts.worst_first(), fields, request.style, console.out);
    }
    if (request.style.format == OutputFormat::csv) return;
    console.out.write("\n" + count_of(late, "event") + " late, " + with_thousands(on_time) +
                      " on time\n");
    return;
  }
  JsonWriter json(console.out, request.style);
  json.begin_object().key("size").duration(request.windows.size);
  json.key("lateness").duration(request.lateness());
  json.key("on_time").number(on_time).key("late").number(late).key("late_by_window").begin_object();
  for (const WindowAccount& account : accounts) {
    json.key(request.style.time(account.start)).number(account.late.events);
  }
  json.end_object();
  if (!fields.empty()) write_late_cohorts(cohorts.worst_first(), fields, json);
  json.end_object();
}

}  // namespace

Command late_command() {
  return {.name = "late",
          .summary = "Count the events that came after their window had sealed",
          .positionals = {"FILE..."},
          .description = "--size and --lateness are required.",
          .example = "wm late events.jsonl --size 10m --lateness 30s",
          .groups = cohort_audit_flags(),
          .run = run_late};
}

}  // namespace wmark
