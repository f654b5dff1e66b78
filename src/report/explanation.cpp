#include "report/explanation.hpp"

#include <algorithm>

#include "engine/operator_kind.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

class ExplanationJson {
 public:
  ExplanationJson(Ledger& ledger, const Style& style, Output& out)
      : ledger_(ledger),
        names_(ledger.shape().value_names()),
        backfills_(ledger.backfills()),
        json_(out, style) {}

  void write(const ExplainQuery& query, bool lists_events) {
    json_.begin_object().key("since").time(query.since.value_or(kNoTime));
    json_.key("until")
        .time(query.until == kNever ? kNoTime : query.until)
        .key("windows")
        .begin_array();
    const auto total = explain(
        ledger_, query, [&](const WindowChange& change) { write_window(change, lists_events); });
    json_.end_array().key("total");
    if (total) {
      json_.begin_object().key("before").totals(total->before).key("late").totals(total->late);
      json_.key("backfill").totals(total->backfill).key("newly_sealed").totals(total->newly_sealed);
      json_.key("after").totals(total->after).key("missed").totals(total->missed).end_object();
    } else {
      json_.null();
    }
    json_.end_object();
  }

 private:
  void write_window(const WindowChange& change, bool lists_events) {
    json_.begin_object().window(change.window);
    write_change(change.change);
    json_.key("missed").totals(change.missed).key("groups").begin_array();
    for (const GroupChange& group : change.groups) {
      json_.begin_object(true).key("group").group(group.group, ledger_.shape().by);
      write_change(group.change);
      json_.end_object();
    }
    json_.end_array().key("backfills").begin_array();
    for (const int64_t generation : change.backfills) {
      const BackfillRecord& backfill = backfills_.at(static_cast<size_t>(generation - 1));
      json_.begin_object(true).key("at").time(backfill.made_at).key("reason").text(backfill.reason);
      json_.key("files").text(backfill.sources).end_object();
    }
    json_.end_array();
    if (lists_events) {
      json_.key("events").begin_array();
      for_each_event_behind(ledger_, change, [&](const LateEvent& event) { write_event(event); });
      json_.end_array();
    }
    json_.end_object();
  }

  void write_change(const Change& change) {
    for (const auto& [name, numbers] :
         {std::pair("before", &change.before), std::pair("late", &change.late),
          std::pair("backfill", &change.backfill), std::pair("after", &change.after)}) {
      json_.key(name).begin_object(true);
      for (size_t value = 0; value < names_.size(); ++value) {
        if (!(*numbers)[value].is_null()) json_.key(names_[value]).number((*numbers)[value]);
      }
      json_.end_object();
    }
  }

  void write_event(const LateEvent& event) {
    json_.begin_object(true).key("id").text_or_null(split_key(event.id, 1)[0]);
    json_.key("event_time").time(event.event_time).key("ingest_time").time(event.ingest_time);
    json_.key("amount").number(event.amount).key("group").group(event.group, kind_->key_fields());
    json_.key("watermark").time(event.watermark).key("source").text(event.source);
    json_.key("line").number(event.line).end_object();
  }

  Ledger& ledger_;
  std::unique_ptr<OperatorKind> kind_ = OperatorKind::of(ledger_.shape());
  std::vector<std::string> names_;
  std::vector<BackfillRecord> backfills_;
  JsonWriter json_;
};

// One table: of the groups that changed, or of the late events.
void write_explanation_csv(Ledger& ledger, const ExplainQuery& query, bool lists_events,
                           const Style& style, Output& out) {
  const JobShape& shape = ledger.shape();
  const std::vector<std::string> by =
      lists_events ? OperatorKind::of(shape)->key_fields() : shape.by;
  std::vector<std::string> headings{"window_start", "window_end"};
  headings.insert(headings.end(), by.begin(), by.end());
  if (lists_events) {
    headings.insert(headings.end(),
                    {"id", "event_time", "ingest_time", "amount", "source", "line"});
  } else {
    headings.insert(headings.end(), {"before", "late", "backfill", "after"});
  }
  Table table(out, style, headings);
  explain(ledger, query, [&](const WindowChange& change) {
    const auto begin_row = [&](std::string_view group) -> Table& {
      return table.time(change.window.start).time(change.window.end).group(group, by.size());
    };
    if (lists_events) {
      for_each_event_behind(ledger, change, [&](const LateEvent& event) {
        begin_row(event.group).group(event.id, 1).time(event.event_time).time(event.ingest_time);
        table.number(event.amount).text(std::string(event.source)).number(event.line);
      });
      return;
    }
    for (const GroupChange& group : change.groups) {
      begin_row(group.group)
          .number(group.change.before[query.value])
          .number(group.change.late[query.value]);
      table.number(group.change.backfill[query.value]).number(group.change.after[query.value]);
    }
  });
  table.finish();
}

}  // namespace

void write_explanation(Ledger& ledger, const ExplainQuery& query, bool lists_events,
                       const Style& style, Output& out) {
  switch (style.format) {
    case OutputFormat::json: ExplanationJson(ledger, style, out).write(query, lists_events); break;
    case OutputFormat::csv: write_explanation_csv(ledger, query, lists_events, style, out); break;
    case OutputFormat::table: tell_explanation(ledger, query, lists_events, style, out); break;
  }
}

size_t main_value_of(const Ledger& ledger) {
  if (OperatorKind::of(ledger.shape())->lists_events()) return 0;
  const std::vector<Aggregate>& aggregates = ledger.shape().aggregates;
  for (const Aggregate::Kind kind : {Aggregate::Kind::distinct, Aggregate::Kind::sum}) {
    const auto found = std::ranges::find(aggregates, kind, &Aggregate::kind);
    if (found != aggregates.end()) return 2 + static_cast<size_t>(found - aggregates.begin());
  }
  const std::vector<std::string>& seen = ledger.checkpoint().fields_seen;
  return std::ranges::find(seen, ledger.shape().amount) != seen.end() ? 1 : 0;
}

}  // namespace wmark
