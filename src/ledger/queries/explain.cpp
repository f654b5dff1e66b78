#include "ledger/queries/explain.hpp"

#include <algorithm>
#include <map>

namespace wmark {
namespace {

class WindowExplainer {
 public:
  WindowExplainer(Ledger& ledger, const ExplainQuery& query) : ledger_(ledger), query_(query) {
    for (size_t value = 0; value < ledger.shape().value_names().size(); ++value) {
      zeros_.push_back(ledger.shape().has_delta(value) ? Decimal() : Decimal::null());
    }
  }

  // What the run's rows added, for the groups that are asked about.
  Totals added_by(const Run& run) {
    if (query_.groups.passes_all()) return run.added;
    Totals added;
    ledger_.for_each_row(run, [&](const Row& row) {
      if (query_.groups.passes(row.group))
        added += totals_of(row.delta.empty() ? row.values : row.delta);
    });
    return added;
  }

  [[nodiscard]] bool is_before(const Run& run) const {
    return query_.since ? run.published_at <= *query_.since : run.kind == RowKind::seal;
  }

  WindowChange follow(std::span<const Run> runs) {
    WindowChange window{runs[0].window, no_change()};
    std::map<std::string, GroupChange, std::less<>> groups;
    for (const Run& run : runs) {
      if (run.kind == RowKind::missed) {
        if (!is_before(run)) window.missed += added_by(run);
        continue;
      }
      ledger_.for_each_row(run, [&](const Row& row) {
        if (!query_.groups.passes(row.group)) return;
        auto group = groups.find(row.group);
        if (group == groups.end()) {
          group = groups.emplace(row.group, GroupChange{std::string(row.group), no_change()}).first;
        }
        take(row, is_before(run), group->second);
        if (!is_before(run) && run.cause == Cause::backfill) window.backfills.insert(run.backfill);
      });
    }
    for (auto& [name, group] : groups) {
      add_to(window.change, group.change);
      if (group.sequence_after > group.sequence_before) window.groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(window.groups, std::greater{}, [&](const GroupChange& group) {
      return group.change.difference(query_.value).abs();
    });
    return window;
  }

 private:
  [[nodiscard]] Change no_change() const { return {zeros_, zeros_, zeros_, zeros_}; }

  void add_to(std::vector<Decimal>& sum, std::span<const Decimal> more) const {
    for (size_t value = 0; value < sum.size(); ++value) {
      if (!zeros_[value].is_null()) sum[value] += more[value];
    }
  }

  void add_to(Change& sum, const Change& more) const {
    if (ledger_.shape().by.empty()) {
      sum = more;
      return;
    }
    for (const auto part : {&Change::before, &Change::late, &Change::backfill, &Change::after}) {
      add_to(sum.*part, more.*part);
    }
  }

  void take(const Row& row, bool is_before, GroupChange& group) const {
    Change& change = group.change;
    change.after.assign(row.values.begin(), row.values.end());
    group.sequence_after = row.sequence;
    if (is_before) {
      change.before = change.after;
      group.sequence_before = row.sequence;
    } else {
      add_to(row.cause == Cause::backfill ? change.backfill : change.late, row.delta);
    }
  }

  Ledger& ledger_;
  const ExplainQuery& query_;
  std::vector<Decimal> zeros_;
};

}  // namespace

bool Tiling::exists() const {
  const WindowSpec& spec = windowing_.spec();
  // Hops that count from each local midnight do not keep step with periods.
  return !windowing_.is_hopping() ||
         (spec.size % spec.slide == 0 && (!spec.zone || spec.slide % kDay == 0));
}

std::optional<RangeChange> explain(Ledger& ledger, const ExplainQuery& query,
                                   const std::function<void(const WindowChange&)>& visit) {
  WindowExplainer explainer(ledger, query);
  const Tiling tiling(ledger.shape());
  RangeChange total;
  ledger.for_each_window(query.range, [&](std::span<const Run> runs) {
    while (!runs.empty() && runs.back().published_at > query.until)
      runs = runs.first(runs.size() - 1);
    if (runs.empty()) return;
    const bool is_new = runs[0].kind == RowKind::seal && !explainer.is_before(runs[0]);
    bool has_changed = false;
    for (const Run& run : runs) {
      const bool is_change = !is_new && !explainer.is_before(run);
      has_changed |= is_change && run.kind == RowKind::correction;
      if (!tiling.has(run.window)) continue;
      const Totals added = explainer.added_by(run);
      if (run.kind == RowKind::missed) {
        if (!explainer.is_before(run)) total.missed += added;
        continue;
      }
      total.after += added;
      Totals& by_cause = run.cause == Cause::backfill ? total.backfill : total.late;
      (is_change ? by_cause : is_new ? total.newly_sealed : total.before) += added;
    }
    if (!has_changed) return;
    if (const WindowChange change = explainer.follow(runs); !change.groups.empty()) visit(change);
  });
  return tiling.exists() ? std::optional(total) : std::nullopt;
}

void for_each_event_behind(const Ledger& ledger, const WindowChange& change,
                           const std::function<void(const LateEvent&)>& visit) {
  std::map<std::string_view, const GroupChange*> groups;
  for (const GroupChange& group : change.groups) groups.emplace(group.group, &group);
  ledger.for_each_late_event({change.window.start, change.window.end}, [&](const LateEvent& event) {
    const auto group = groups.find(event.group);
    if (group == groups.end() || event.is_dropped || event.watermark < change.window.end) return;
    const GroupChange& span = *group->second;
    if (event.next_sequence > span.sequence_before && event.next_sequence <= span.sequence_after)
      visit(event);
  });
}

}  // namespace wmark
