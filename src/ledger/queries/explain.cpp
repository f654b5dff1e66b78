#include "ledger/queries/explain.hpp"
#include "engine/operator_kind.hpp"

#include <algorithm>
#include <map>

namespace wmark {
namespace {

class WindowExplainer {
 public:
  WindowExplainer(Ledger& ledger, const ExplainQuery& query) : ledger_(ledger), query_(query) {
    for (size_t value = 0; value < ledger.shape().value_count(); ++value) {
      zeros_.push_back(ledger.shape().has_delta(value) ? Decimal() : Decimal::null());
    }
  }

  // What the publication's rows added, for the groups that are asked about.
  Totals added_by(const Publication& publication) {
    if (query_.groups.passes_all()) return publication.added;
    Totals added;
    ledger_.for_each_row(publication, [&](const Row& row) {
      if (query_.groups.passes(row.group)) added += totals_of(row.added());
    });
    return added;
  }

  [[nodiscard]] bool is_before(const Publication& publication) const {
    return query_.since ? publication.published_at <= *query_.since
                        : publication.kind == RowKind::seal;
  }

  WindowChange follow(std::span<const Publication> publications) {
    WindowChange window{publications[0].window, no_change()};
    std::map<std::string, GroupChange, std::less<>> groups;
    std::set<std::string, std::less<>> new_groups;
    for (const Publication& publication : publications) {
      if (publication.kind == RowKind::missed) {
        if (!is_before(publication)) window.missed += added_by(publication);
        continue;
      }
      ledger_.for_each_row(publication, [&](const Row& row) {
        if (!query_.groups.passes(row.group)) return;
        auto group = groups.find(row.group);
        // A join seals pairs into one window at different times, so some of its groups may be new.
        if (row.kind == RowKind::seal && !is_before(publication)) new_groups.emplace(row.group);
        if (new_groups.contains(row.group)) return;
        if (group == groups.end()) {
          group = groups.emplace(row.group, GroupChange{std::string(row.group), no_change()}).first;
        }
        take(row, is_before(publication), group->second);
        if (!is_before(publication) && publication.cause == Cause::backfill)
          window.backfills.insert(publication.backfill);
      });
    }
    for (auto& [name, group] : groups) add_group(window, std::move(group));
    rank_groups(window);
    return window;
  }

  // Folds each withdrawn session into the longer session that replaced it, and reports the two as
  // one change.
  void fold_sessions(const std::vector<WindowChange>& changes,
                     const std::function<void(const WindowChange&)>& visit) const {
    std::map<std::string_view, std::map<Time, std::pair<Time, GroupChange>>>
        standing;  // By group and end.
    const auto is_withdrawn = [](const GroupChange& group) {
      return group.change.after[0] == Decimal();
    };
    for (const WindowChange& change : changes) {
      for (const GroupChange& group : change.groups) {
        if (!is_withdrawn(group))
          standing[group.group][change.window.end] = {change.window.start, group};
      }
    }
    std::map<std::pair<Time, Time>, WindowChange> folded;
    const auto keep = [&](Window window, const GroupChange& group) {
      add_group(folded.try_emplace({window.end, window.start}, WindowChange{window, no_change()})
                    .first->second,
                group);
    };
    for (const WindowChange& change : changes) {
      for (const GroupChange& group : change.groups) {
        if (!is_withdrawn(group)) continue;
        auto& sessions = standing[group.group];
        const auto heir = sessions.lower_bound(change.window.end);
        if (heir == sessions.end() || heir->second.first > change.window.start) {
          keep(change.window, group);
          continue;
        }
        GroupChange& merged = heir->second.second;
        add_to(merged.change.before, group.change.before);
        add_to(merged.change.late, group.change.late);
        merged.sequence_before =
            std::max(merged.sequence_before, query_.since ? group.sequence_before : 0);
      }
    }
    for (const auto& [name, sessions] : standing) {
      for (const auto& [end, session] : sessions) keep({session.first, end}, session.second);
    }
    for (auto& [place, window] : folded) {
      rank_groups(window);
      visit(window);
    }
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

  void add_group(WindowChange& window, GroupChange group) const {
    add_to(window.change, group.change);
    if (group.sequence_after > group.sequence_before) window.groups.push_back(std::move(group));
  }

  void rank_groups(WindowChange& window) const {
    std::ranges::stable_sort(window.groups, std::greater{}, [&](const GroupChange& group) {
      return group.change.difference(query_.value).abs();
    });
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

std::optional<RangeChange> explain(Ledger& ledger, const ExplainQuery& query,
                                   const std::function<void(const WindowChange&)>& visit) {
  WindowExplainer explainer(ledger, query);
  const auto kind = OperatorKind::of(ledger.shape());
  RangeChange total;
  std::vector<WindowChange> sessions;
  ledger.for_each_window(query.range, [&](std::span<const Publication> publications) {
    while (!publications.empty() && publications.back().published_at > query.until)
      publications = publications.first(publications.size() - 1);
    if (publications.empty()) return;
    const bool is_new = publications[0].kind == RowKind::seal &&
                        !explainer.is_before(publications[0]) && !kind->lists_events();
    bool has_changed = false;
    for (const Publication& publication : publications) {
      const bool is_added =
          is_new || (publication.kind == RowKind::seal && !explainer.is_before(publication));
      const bool is_change = !is_added && !explainer.is_before(publication);
      has_changed |= is_change && publication.kind != RowKind::missed;
      if (!kind->is_disjoint(publication.window)) continue;
      const Totals added = explainer.added_by(publication);
      if (publication.kind == RowKind::missed) {
        if (!explainer.is_before(publication)) total.missed += added;
        continue;
      }
      total.after += added;
      Totals& by_cause = publication.cause == Cause::backfill ? total.backfill : total.late;
      (is_change ? by_cause : is_added ? total.newly_sealed : total.before) += added;
    }
    if (!has_changed) return;
    WindowChange change = explainer.follow(publications);
    if (change.groups.empty()) return;
    kind->merges_windows() ? sessions.push_back(std::move(change)) : visit(change);
  });
  explainer.fold_sessions(sessions, visit);
  return kind->has_disjoint_windows() ? std::optional(total) : std::nullopt;
}

void for_each_event_behind(const Ledger& ledger, const WindowChange& change,
                           const std::function<void(const LateEvent&)>& visit) {
  const auto kind = OperatorKind::of(ledger.shape());
  std::map<std::string, const GroupChange*> by_tag;
  for (const GroupChange& group : change.groups) {
    for (std::string& tag : kind->tags_of(group.group, group.change.after))
      by_tag.emplace(std::move(tag), &group);
  }
  const Window reach = kind->reach_of(change.window);
  ledger.for_each_late_event({reach.start, reach.end}, [&](const LateEvent& event) {
    const auto tag =
        kind->tag_of({event.group, event.id, event.event_time, {event.watermark}}, change.window);
    const auto found = tag && !event.is_dropped ? by_tag.find(*tag) : by_tag.end();
    if (found == by_tag.end()) return;
    // A row that lists events names them directly. For an aggregate, take the events that arrived
    // between its two revisions.
    const GroupChange& group = *found->second;
    if (kind->lists_events() || (event.next_sequence > group.sequence_before &&
                                 event.next_sequence <= group.sequence_after))
      visit(event);
  });
}

}  // namespace wmark
