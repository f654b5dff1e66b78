#include <fmt/core.h>

#include "cli/run_request.hpp"
#include "core/text.hpp"
#include "monitor/monitor.hpp"
#include "output/json_writer.hpp"
#include "report/ledger_report.hpp"

namespace wmark {
namespace {

void write_summary(const StreamSummary& summary, const Style& rows_style, Output& out) {
  const Style style{.iso_times = rows_style.iso_times && rows_style.format == OutputFormat::json,
                    .zone = rows_style.zone,
                    .indents = true};
  JsonWriter json(out, style);
  json.begin_object().counters(summary.counters).key("watermark").time(summary.watermark);
  json.key("open_windows").number(summary.open_windows).key("missed").begin_array();
  for (const auto& [window, missed] : summary.missed) {
    json.begin_object(true).window(window);
    json.key("events").number(missed.events).key("amount").number(missed.amount).end_object();
  }
  json.end_array().end_object();
  out.flush();
}

void tell_summary(const StreamSummary& summary, const StreamJob& job, const Notify& notify) {
  std::string line = describe_counters(summary.counters);
  if (summary.watermark != kNoTime)
    line += "; watermark " + job.style.zone.rfc3339(summary.watermark);
  if (job.ledger && summary.counters.read() == 0)
    line += "; the input had nothing new for the ledger";
  if (summary.new_copies > 0 && job.ledger)
    line +=
        "; passed over " + count_of(summary.new_copies, "copied file") + ", as `wm sources` shows";
  notify(line);
  if (summary.open_windows == 0) return;
  notify(fmt::format("{} still open: {}{}{}", count_of(summary.open_windows, "window"),
                     summary.why_open, job.ledger ? "; the next run goes on from here" : "",
                     job.ledger && !job.is_final ? ", and --final would seal everything" : ""));
}

std::function<std::string()> page_maker(const StreamJob& job) {
  if (!job.ledger || !job.engine.shape.has_fixed_windows()) return nullptr;
  return [path = job.ledger->path] { return ledger_html(path, {.refresh = 10 * kSecond}); };
}

}  // namespace

void run_and_summarize(StreamJob job, const Arguments& arguments, Console& console) {
  std::optional<Monitor> monitor;
  if (arguments.has("listen")) {
    job.observer =
        &monitor.emplace(parse_listen_address(arguments.text("listen")), page_maker(job));
    console.environment.notify("listening on " + monitor->url());
  }
  // Otherwise a run that was cut short would pass for a whole one.
  if (job.ledger || job.is_endless()) console.catch_signals();
  const StreamSummary summary = run_stream(job, console.out, console.environment);
  if (arguments.text("summary", "") == "-") {
    write_summary(summary, job.style, console.out);
  } else if (arguments.has("summary")) {
    Output file(arguments.text("summary"));
    write_summary(summary, job.style, file);
  }
  tell_summary(summary, job, console.environment.notify);
}

}  // namespace wmark
