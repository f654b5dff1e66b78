#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

Totals counted_in(const WindowAccount& account, const AuditRequest& request) {
  return request.drops_late ? account.sealed : account.total();
}

void print_agg_table(const std::vector<WindowAccount>& accounts, const AuditRequest& request,
                     Output& out) {
  Table table(out, request.style,
              {"window", "events", "amount", request.drops_late ? "dropped" : "restated_by"});
  for (const WindowAccount& account : accounts) {
    const Totals counted = counted_in(account, request);
    table.time(account.start).number(counted.events).number(counted.amount);
    table.number(account.late.events);
  }
  table.finish();
}

void print_agg_json(const std::vector<WindowAccount>& accounts, const AuditRequest& request,
                    Output& out) {
  JsonWriter json(out, request.style);
  json.begin_object().key("policy").text(request.drops_late ? "drop" : "update");
  json.key("size").duration(request.windows.size).key("lateness").duration(request.lateness());
  json.key("windows").begin_object();
  int64_t dropped = 0;
  for (const WindowAccount& account : accounts) {
    const Totals counted = counted_in(account, request);
    dropped += account.total().events - counted.events;
    if (counted.events > 0) json.key(request.style.time(account.start)).totals(counted);
  }
  json.end_object().key("dropped").number(dropped).key("restated").begin_array();
  for (const WindowAccount& account : accounts) {
    if (!request.drops_late && account.late.events > 0)
      json.text(request.style.time(account.start));
  }
  json.end_array().end_object();
}

void run_agg(const Arguments& arguments, Console& console) {
  const AuditRequest request =
      read_audit_request(arguments, console, {.size = true, .lateness = true, .amounts = true});
  const auto print = request.style.format == OutputFormat::json ? print_agg_json : print_agg_table;
  print(audit_windows(request, console), request, console.out);
}

}  // namespace

Command agg_command() {
  return {.name = "agg",
          .summary = "Total each window, with late events dropped or added",
          .positionals = {"FILE..."},
          .description = "--size and --lateness are required.",
          .example = "wm agg events.jsonl --size 10m --lateness 30s --policy drop",
          .groups = audit_flags(),
          .run = run_agg};
}

}  // namespace wmark
