#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void run_watermark(const Arguments& arguments, Console& console) {
  const AuditRequest request = read_audit_request(arguments, console, {.lateness = true});
  const StreamFacts facts = run_audit(
      request.job, [](const Events&, std::span<const Watermark>) {}, console.environment);

  if (request.style.format != OutputFormat::json) {
    Table table(console.out, request.style,
                {"lateness", "max_event_time", "advances", "final_watermark"});
    table.duration(request.lateness()).time(facts.newest).number(facts.advances);
    table.time(facts.final_watermark).finish_as_list();
    return;
  }
  JsonWriter json(console.out, request.style);
  json.begin_object().key("lateness").duration(request.lateness());
  json.key("max_event_time").time(facts.newest).key("advances").number(facts.advances);
  json.key("final_watermark").time(facts.final_watermark).end_object();
}

}  // namespace

Command watermark_command() {
  return {.name = "watermark",
          .summary = "Show where the watermark ends, and how often it moved",
          .positionals = {"FILE..."},
          .description = "It is the newest event time so far, less --lateness, which is required.",
          .example = "wm watermark events.jsonl --lateness 30s",
          .groups = audit_flags(),
          .run = run_watermark};
}

}  // namespace wmark
