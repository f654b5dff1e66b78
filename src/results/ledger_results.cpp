#include <fmt/core.h>

#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/row_writer.hpp"
#include "output/table.hpp"
#include "output/whole_file.hpp"
#include "report/explanation.hpp"
#include "report/status_output.hpp"
#include "results/printers.hpp"

namespace wmark {
namespace {

std::string why_no_rows(const ShowQuery& query, const Ledger& ledger) {
  using enum ShowQuery::View;
  std::string text = query.view == open ? "no open window" : "no rows";
  if (query.view == corrections) text = "no corrections";
  if (query.view == missed) text = "no missed events";
  text += describe_selection(query.range, query.groups);
  if (query.as_of == kNever) {
    const bool may_be_open = query.view == latest || query.view == sealed;
    return text + (may_be_open ? "; --view open shows the windows that have not sealed" : "");
  }
  return text + " had been published by --as-of" +
         (ledger.checkpoint().replays ? ""
                                      : "; without --replay, rows carry the time of their run");
}

void print_backfill_json(const BackfillResult& result, const std::vector<std::string>& by,
                         const Style& style, Output& out) {
  JsonWriter json(out, style);
  json.begin_object()
      .key("applied")
      .boolean(result.was_applied)
      .key("events")
      .number(result.events);
  json.key("windows").begin_array();
  for (const RecountedWindow& recounted : result.windows) {
    json.begin_object().window(recounted.window);
    json.key("before").totals(recounted.before).key("after").totals(recounted.after);
    json.key("groups_changed").number(recounted.groups_changed).key("groups_removed").begin_array();
    for (const std::string& group : recounted.groups_removed) json.group(group, by);
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

void print_backfill_table(const BackfillResult& result, const std::vector<std::string>& by,
                          const Style& style, Output& out) {
  constexpr size_t kMostNamed = 3;
  Table table(out, style,
              {"window_start", "window_end", "events_before", "events_after", "amount_before",
               "amount_after", "removed"});
  for (const auto& [window, before, after, changed, removed] : result.windows) {
    table.time(window.start).time(window.end).number(before.events).number(after.events);
    table.number(before.amount).number(after.amount);
    std::string names;
    for (size_t index = 0; index < std::min(removed.size(), kMostNamed); ++index) {
      names += (index > 0 ? "; " : "") + describe_key(removed[index], by);
    }
    if (removed.size() > kMostNamed)
      names += fmt::format(" and {} more", removed.size() - kMostNamed);
    table.text(after.events == 0 ? "everything" : names);
  }
  if (style.format == OutputFormat::csv || !result.windows.empty()) table.finish();
}

void print_sources_json(const std::vector<SourceSummary>& sources, Style style, Output& out) {
  style.indents = false;
  for (const SourceSummary& source : sources) {
    JsonWriter json(out, style);
    json.begin_object().key("source").text(source.name).key("kind").text(source.kind);
    json.key("state").text(source.state).key("position").number(source.position).key("records");
    source.records ? json.number(*source.records) : json.null();
    json.key("reason");
    source.reason.empty() ? json.null() : json.text(source.reason);
    json.end_object();
  }
}

void print_sources_table(const std::vector<SourceSummary>& sources, const Style& style,
                         Output& out) {
  Table table(out, style, {"source", "kind", "state", "position", "records", "reason"});
  for (const SourceSummary& source : sources) {
    table.text(source.name).text(source.kind).text(source.state).number(source.position);
    source.records ? table.number(*source.records) : table.blank();
    source.reason.empty() ? table.blank() : table.text(source.reason);
  }
  table.finish();
}

}  // namespace

void print(const LedgerRows& rows, const Presentation& presentation, Console& console) {
  const std::string& path = presentation.destination;
  std::optional<WholeFile> file;
  Output& out = path == "-" ? console.out : file.emplace(path).out();
  const auto writer = make_row_writer(
      out, rows.ledger->shape(), {presentation.style, rows.query.view != ShowQuery::View::open});
  bool has_rows = false;
  show(*rows.ledger, rows.query, [&](const Row& row) {
    writer->write(row);
    has_rows = true;
  });
  writer->finish();
  if (file) file->commit();
  if (!has_rows && presentation.style.format == OutputFormat::table)
    console.environment.notify(why_no_rows(rows.query, *rows.ledger));
}

void print(const LedgerChanges& changes, const Presentation& presentation, Console& console) {
  write_explanation(*changes.ledger, changes.query, changes.lists_events, presentation.style,
                    console.out);
}

void print(const BackfillOutcome& result, const Presentation& presentation, Console& console) {
  const BackfillResult& recount = result.recount;
  const Style& style = presentation.style;
  (style.format == OutputFormat::json ? print_backfill_json : print_backfill_table)(
      recount, result.group_fields, style, console.out);
  console.out.flush();
  if (recount.needs_consent) return;
  console.environment.notify(fmt::format("recounted {}; {} {}", count_of(recount.events, "event"),
                                         count_of(std::ssize(recount.windows), "window"),
                                         result.was_dry_run ? "would change" : "changed"));
}

void print(const StatusResult& result, const Presentation& presentation, Console& console) {
  write_to(presentation.destination, console, [&](Output& out) {
    write_status(result.status, result.health, presentation.style, out);
  });
}

void print(const SourcesResult& result, const Presentation& presentation, Console& console) {
  if (presentation.style.format == OutputFormat::json) {
    print_sources_json(result.sources, presentation.style, console.out);
  } else {
    print_sources_table(result.sources, presentation.style, console.out);
  }
}

void print(const Verification& result, const Presentation& presentation, Console& console) {
  const Style& style = presentation.style;
  const bool is_sound = result.problems.empty();
  if (style.format == OutputFormat::json) {
    JsonWriter json(console.out, style);
    json.begin_object().key("ok").boolean(is_sound).key("rows").number(result.rows);
    json.key("windows").number(result.windows).key("events").number(result.events);
    json.key("counters_checked")
        .boolean(result.counters_were_checked)
        .key("problems")
        .begin_array();
    for (const std::string& problem : result.problems) json.text(problem);
    json.end_array().end_object();
  } else if (style.format == OutputFormat::csv) {
    Table table(console.out, style, {"rows", "windows", "events", "problems"});
    table.number(result.rows)
        .number(result.windows)
        .number(result.events)
        .number(std::ssize(result.problems))
        .finish();
  } else if (is_sound) {
    console.out.write(fmt::format(
        "The books balance: {} in {} are as they were published{}.\n", count_of(result.rows, "row"),
        count_of(result.windows, "window"),
        result.counters_were_checked
            ? ", and with what is open they account for " + count_of(result.events, "event")
            : ". This job's rows cannot be summed against the counters"));
  }
}

}  // namespace wmark
