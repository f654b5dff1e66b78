#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void print_close_table(const std::vector<WindowAccount>& accounts, const AuditRequest& request,
                       Output& out) {
  Table table(out, request.style,
              {"window", "sealed_events", "sealed_amount", "delta_events", "delta_amount",
               "final_events", "final_amount"});
  for (const WindowAccount& account : accounts) {
    table.time(account.start).number(account.sealed.events).number(account.sealed.amount);
    table.change(Decimal::whole(account.late.events)).change(account.late.amount);
    table.number(account.total().events).number(account.total().amount);
  }
  table.finish();
}

void print_close_json(const std::vector<WindowAccount>& accounts, const AuditRequest& request,
                      Output& out) {
  const Style& style = request.style;
  JsonWriter json(out, style);
  json.begin_object().key("size").duration(request.windows.size);
  json.key("lateness").duration(request.lateness()).key("sealed").begin_object();
  for (const WindowAccount& account : accounts) {
    json.key(style.time(account.start)).totals(account.sealed);
  }
  json.end_object().key("corrections").begin_array();
  for (const WindowAccount& account : accounts) {
    if (account.late.events == 0) continue;
    json.begin_object(true).key("window").text(style.time(account.start));
    json.key("delta_events").number(account.late.events);
    json.key("delta_amount").number(account.late.amount).end_object();
  }
  json.end_array().key("final").begin_object();
  for (const WindowAccount& account : accounts) {
    json.key(style.time(account.start)).totals(account.total());
  }
  json.end_object().end_object();
}

void run_close(const Arguments& arguments, Console& console) {
  const AuditRequest request =
      read_audit_request(arguments, console, {.size = true, .lateness = true, .amounts = true});
  const auto print =
      request.style.format == OutputFormat::json ? print_close_json : print_close_table;
  print(audit_windows(request, console), request, console.out);
}

}  // namespace

Command close_command() {
  return {
      .name = "close",
      .summary = "Show each window's sealed value, its corrections and its final value",
      .positionals = {"FILE..."},
      .description = "Sealed plus corrections equals final. --size and --lateness are required.",
      .example = "wm close events.jsonl --size 10m --lateness 30s --format table",
      .groups = audit_flags(),
      .run = run_close};
}

}  // namespace wmark
