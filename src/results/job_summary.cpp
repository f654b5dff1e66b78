#include <fmt/core.h>

#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "results/printers.hpp"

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
}

void tell_summary(const StreamResult& result, const Zone& zone, const Notify& notify) {
  const StreamSummary& summary = result.summary;
  std::string line = describe_counters(summary.counters);
  if (summary.watermark != kNoTime) line += "; watermark " + zone.rfc3339(summary.watermark);
  if (result.has_ledger && summary.counters.read() == 0)
    line += "; the input had nothing new for the ledger";
  if (summary.new_copies > 0 && result.has_ledger)
    line +=
        "; passed over " + count_of(summary.new_copies, "copied file") + ", as `wm sources` shows";
  notify(line);
  if (summary.open_windows == 0) return;
  notify(fmt::format(
      "{} still open: {}{}{}", count_of(summary.open_windows, "window"), summary.why_open,
      result.has_ledger ? "; the next run goes on from here" : "",
      result.has_ledger && !result.was_final ? ", and --final would seal everything" : ""));
}

}  // namespace

void print(const StreamResult& result, const Presentation& presentation, Console& console) {
  write_to(presentation.destination, console,
           [&](Output& out) { write_summary(result.summary, presentation.style, out); });
  tell_summary(result, presentation.style.zone, console.environment.notify);
}

}  // namespace wmark
