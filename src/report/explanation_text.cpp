#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "engine/operator_kind.hpp"
#include "ledger/queries/show.hpp"
#include "output/table.hpp"
#include "report/explanation.hpp"

namespace wmark {
namespace {

constexpr size_t kMostWindowsTold = 10;
constexpr size_t kMostGroupsTold = 10;

std::string figure_of(Decimal number) { return with_thousands(number.to_string()); }

std::string effect_of(Decimal change) {
  if (change == Decimal()) return "added nothing";
  return (change > Decimal() ? "added " : "took away ") + figure_of(change.abs());
}

class Teller {
 public:
  Teller(Ledger& ledger, const ExplainQuery& query, const Style& style, Output& out)
      : ledger_(ledger),
        query_(query),
        style_(style),
        out_(out),
        by_(ledger.shape().by),
        value_(query.value),
        value_name_(printable(ledger.shape().value_names()[query.value])) {}

  void tell(bool lists_events) {
    const auto total =
        explain(ledger_, query_, [&](const WindowChange& change) { keep_if_large(change); });
    if (largest_.empty()) {
      out_.write(why_no_change() + ".\n");
    } else {
      out_.write(style_.bold(sentence(largest_[0])) + "\n");
      if (!by_.empty()) tell_groups(largest_[0]);
      tell_reasons(largest_[0]);
      if (lists_events) tell_events(largest_[0]);
      if (changed_ > 1) tell_windows();
    }
    if (total) tell_total(*total);
  }

 private:
  // A mistyped group or date must not pass for a number that held.
  [[nodiscard]] std::string why_no_change() const {
    const std::string selection = describe_selection(query_.range, query_.groups);
    bool has_rows = selection.empty();
    if (!has_rows) {
      show(ledger_, {.range = query_.range, .groups = query_.groups},
           [&](const Row&) { has_rows = true; });
    }
    if (!has_rows) return "Nothing has been published" + selection;
    if (!query_.since) return "No window" + selection + " has changed since its seal";
    return "No window" + selection + " that had been published by " + style_.time(*query_.since) +
           " has changed since";
  }

  void keep_if_large(const WindowChange& change) {
    ++changed_;
    const auto size_of = [&](const WindowChange& any) {
      return any.change.difference(value_).abs();
    };
    const auto place = std::ranges::upper_bound(largest_, size_of(change), std::greater{}, size_of);
    if (static_cast<size_t>(place - largest_.begin()) >= kMostWindowsTold) return;
    largest_.insert(place, change);
    if (largest_.size() > kMostWindowsTold) largest_.pop_back();
  }

  [[nodiscard]] std::string sentence(const WindowChange& window) const {
    const Change& change = window.change;
    std::string causes;
    if (const int64_t late = change.late[0].whole_part(); late > 0) {
      causes = count_of(late, "late event") +
               (value_ == 0 ? " came" : " " + effect_of(change.late[value_]));
    }
    if (kind_->lists_events())
      causes = "late events changed " + count_of(std::ssize(window.groups), "row");
    if (causes.empty() && window.backfills.empty())
      causes = "late events made it part of a longer session";
    if (!window.backfills.empty()) {
      causes += (causes.empty() ? "" : " and ") +
                std::string(window.backfills.size() == 1 ? "a backfill " : "backfills ") +
                effect_of(change.backfill[value_]);
    }
    const Decimal difference = change.difference(value_);
    const Decimal largest = window.groups[0].change.difference(value_);
    if (!by_.empty() && difference != Decimal() && !kind_->lists_events()) {
      const double share = largest.approximate() / difference.approximate();
      const char* part = window.groups.size() == 1 ? "all of it"
                         : share > 0.5             ? "most of it"
                                                   : "the largest part";
      causes += fmt::format(", {} from {}", part, describe_key(window.groups[0].group, by_));
    }
    return fmt::format("{} was {} and {} {}: {}.", describe_window(window.window, style_.zone),
                       figure_of(change.before[value_]),
                       query_.until != kNever    ? "became"
                       : difference == Decimal() ? "is still"
                                                 : "is now",
                       figure_of(change.after[value_]), causes);
  }

  [[nodiscard]] std::vector<std::string> with_change_headings(
      std::vector<std::string> headings) const {
    headings.insert(headings.end(), {value_name_ + " before", "late", "backfill", "after",
                                     kind_->lists_events() ? "rows" : "late events"});
    return headings;
  }

  void add_change(Table& table, const Change& change) const {
    table.number(change.before[value_]).change(change.late[value_]).change(change.backfill[value_]);
    table.number(change.after[value_]).number(change.late[0]);
  }

  void tell_groups(const WindowChange& window) {
    out_.write('\n');
    Table table(out_, style_, with_change_headings(by_));
    const size_t told = std::min(window.groups.size(), kMostGroupsTold);
    for (const GroupChange& group : std::span(window.groups).first(told)) {
      add_change(table.group(group.group, by_.size()), group.change);
    }
    table.finish();
    if (const auto rest = static_cast<int64_t>(window.groups.size() - told); rest > 0) {
      out_.write("and " + count_of(rest, "more group") + "; --format csv lists all\n");
    }
  }

  void tell_reasons(const WindowChange& window) {
    for (const BackfillRecord& backfill : ledger_.backfills()) {
      if (!window.backfills.contains(backfill.generation)) continue;
      out_.write(printable(fmt::format("Backfilled at {} from {}: {}",
                                       style_.time(floor_to(backfill.made_at, kSecond)),
                                       backfill.sources, backfill.reason))
                     .insert(0, "\n") +
                 "\n");
    }
  }

  void tell_events(const WindowChange& window) {
    const std::vector<std::string>& by = kind_->key_fields();
    std::vector<std::string> headings{"late event", "event_time", "lag", "amount"};
    headings.insert(headings.end(), by.begin(), by.end());
    headings.emplace_back("read at");
    out_.write('\n');
    Table table(out_, style_, headings);
    for_each_event_behind(ledger_, window, [&](const LateEvent& event) {
      table.group(event.id, 1).time(event.event_time);
      table.duration(event.ingest_time == kNoTime ? kNoTime : event.ingest_time - event.event_time);
      table.number(event.amount)
          .group(event.group, by.size())
          .text(fmt::format("{}:{}", event.source, event.line));
    });
    table.finish();
  }

  void tell_windows() {
    const bool tells_all = changed_ == std::ssize(largest_);
    out_.write(fmt::format("\n{} changed{}; --from and --to pick one:\n\n",
                           count_of(changed_, "window"), tells_all ? "" : ", these the most"));
    Table table(out_, style_, with_change_headings({"window_start", "window_end"}));
    for (const WindowChange& window : largest_)
      add_change(table.time(window.window.start).time(window.window.end), window.change);
    table.finish();
  }

  void tell_total(const RangeChange& total) {
    const auto of = [&](const Totals& totals) {
      return value_ == 1 ? totals.amount : Decimal::whole(totals.events);
    };
    const auto term = [&](const Totals& totals, const char* name) {
      return totals == Totals{} ? ""
                                : fmt::format(" {} {} {}", of(totals) < Decimal() ? '-' : '+',
                                              figure_of(of(totals).abs()), name);
    };
    const bool says_more = changed_ != 1 || total.newly_sealed != Totals{} ||
                           of(total.before) != largest_[0].change.before[value_ == 1 ? 1 : 0];
    if (says_more && total.after != total.before) {
      out_.write(fmt::format("\n{} in all windows: {} before{}{}{} = {}\n",
                             value_ == 1 ? "Amount" : "Events", figure_of(of(total.before)),
                             term(total.late, "late"), term(total.backfill, "backfilled"),
                             term(total.newly_sealed, "newly sealed"), figure_of(of(total.after))));
    }
    if (total.missed.events > 0) {
      out_.write(
          fmt::format("\n{} (amount {}) changed nothing, under the job's policy; `wm show --view "
                      "missed` lists them.\n",
                      count_of(total.missed.events, "late event"), figure_of(total.missed.amount)));
    }
  }

  Ledger& ledger_;
  std::unique_ptr<OperatorKind> kind_ = OperatorKind::of(ledger_.shape());
  const ExplainQuery& query_;
  const Style& style_;
  Output& out_;
  const std::vector<std::string>& by_;
  size_t value_;
  std::string value_name_;
  std::vector<WindowChange> largest_;
  int64_t changed_ = 0;
};

}  // namespace

void tell_explanation(Ledger& ledger, const ExplainQuery& query, bool lists_events,
                      const Style& style, Output& out) {
  Teller(ledger, query, style, out).tell(lists_events);
}

std::string describe_selection(const TimeRange& range, const GroupFilter& groups) {
  const bool has_range = range.from != kNoTime || range.to != kNever;
  return std::string(groups.passes_all() ? "" : " for this --where") +
         (has_range ? " in this range" : "");
}

std::string describe_window(Window window, const Zone& zone) {
  const auto date_of = [&](Time time) { return std::string(trim(zone.format("%e %B", time))); };
  const bool has_seconds = window.start % kMinute != 0 || window.end % kMinute != 0;
  const auto clock_of = [&](Time time) {
    return zone.format(has_seconds ? "%H:%M:%E*S" : "%H:%M", time);
  };
  const int64_t first_day = zone.day_of(window.start);
  const int64_t last_day = zone.day_of(window.end - 1);
  if (window.start == zone.midnight(first_day) && window.end == zone.midnight(last_day + 1)) {
    return date_of(window.start) + (first_day == last_day ? "" : " to " + date_of(window.end - 1));
  }
  if (first_day == last_day)
    return clock_of(window.start) + "-" + clock_of(window.end) + " on " + date_of(window.start);
  return fmt::format("{} on {} to {} on {}", clock_of(window.start), date_of(window.start),
                     clock_of(window.end), date_of(window.end));
}

}  // namespace wmark
