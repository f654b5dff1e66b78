#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void run_windows(const Arguments& arguments, Console& console) {
  const AuditRequest request = read_audit_request(
      arguments, console, {.size = true, .amounts = true, .ingest = Need::unused});
  const std::vector<WindowAccount> accounts = audit_windows(request, console);

  if (request.style.format != OutputFormat::json) {
    Table table(console.out, request.style, {"window", "events", "amount"});
    for (const WindowAccount& account : accounts) {
      table.time(account.start).number(account.total().events).number(account.total().amount);
    }
    table.finish();
    return;
  }
  JsonWriter json(console.out, request.style);
  json.begin_object().key("size").duration(request.windows.size);
  json.key("count").number(std::ssize(accounts)).key("windows").begin_object();
  for (const WindowAccount& account : accounts) {
    json.key(request.style.time(account.start)).totals(account.total());
  }
  json.end_object().end_object();
}

}  // namespace

Command windows_command() {
  return {.name = "windows",
          .summary = "Count and add up the events of each window, late or not",
          .positionals = {"FILE..."},
          .description = "--size is required.",
          .example = "wm windows events.jsonl --size 10m --format table",
          .groups = audit_flags(),
          .run = run_windows};
}

}  // namespace wmark
