#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void run_late(const Arguments& arguments, Console& console) {
  const AuditRequest request =
      read_audit_request(arguments, console, {.size = true, .lateness = true});
  std::vector<WindowAccount> accounts = audit_windows(request, console);
  int64_t on_time = 0;
  int64_t late = 0;
  for (const WindowAccount& account : accounts) {
    on_time += account.sealed.events;
    late += account.late.events;
  }
  std::erase_if(accounts, [](const WindowAccount& account) { return account.late.events == 0; });

  if (request.style.format != OutputFormat::json) {
    Table table(console.out, request.style, {"window", "late"});
    for (const WindowAccount& account : accounts)
      table.time(account.start).number(account.late.events);
    table.finish();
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
  json.end_object().end_object();
}

}  // namespace

Command late_command() {
  return {.name = "late",
          .summary = "Count the events that came after their window had sealed",
          .positionals = {"FILE..."},
          .description = "--size and --lateness are required.",
          .example = "wm late events.jsonl --size 10m --lateness 30s",
          .groups = audit_flags(),
          .run = run_late};
}

}  // namespace wmark
