#include "job/backfill_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "engine/windows/window_operator.hpp"
#include "job/recount.hpp"
#include "ledger/ledger_writer.hpp"
#include "ledger/queries/rows.hpp"

namespace wmark {
namespace {

WindowOperator& fixed_windows_of(Engine& engine) {
  auto* windows = dynamic_cast<WindowOperator*>(&engine.operation());
  if (windows != nullptr) return *windows;
  throw Error(
      ErrorKind::usage,
      "a backfill needs fixed windows: sessions and joins reach across the edges of any range");
}

class BackfillRun : private EngineListener {
 public:
  BackfillRun(const BackfillJob& job, const Environment& environment)
      : job_(job),
        environment_(environment),
        writer_(job.ledger_path, nullptr),
        ledger_(writer_.ledger()),
        layout_(ledger_.shape()),
        engine_(ledger_.engine_spec(), *this, ledger_.state()),
        windows_(fixed_windows_of(engine_)),
        earlier_(windows_.backfills()),
        generation_(earlier_.count() + 1) {
    engine_.context().sealed.use_archive(ledger_.archive());
  }

  BackfillResult run() {
    settle_range();
    Recount recount = recount_files(job_, ledger_, engine_, environment_);
    tell_limits_of(recount);
    result_.events = recount.events;
    // A job that was killed may have left corrections unpublished, and they come first.
    engine_.publish_corrections();
    backfill_.has_ids = recount.all_have_ids;
    windows_.backfills().add(backfill_);
    compare_windows(recount);
    result_.needs_consent = !job_.is_dry_run && !job_.may_empty_windows &&
                            std::ranges::any_of(result_.windows, &RecountedWindow::is_emptied);
    if (!job_.is_dry_run && !result_.needs_consent) apply(recount);
    return result_;
  }

 private:
  // Narrows it to whole windows.
  void settle_range() {
    const Zone zone = ledger_.shape().zone();
    const Time watermark = engine_.context().watermark.time;
    if (!engine_.context().watermark.has_sealed(job_.range.to)) {
      throw Error(
          ErrorKind::usage,
          "that period is still open" +
              (watermark == kNoTime ? ""
                                    : ", since the watermark is at " + zone.rfc3339(watermark)) +
              "; give an earlier --to, or seal it with `wm run --seal-through`");
    }
    const Windowing& windowing = windows_.windowing();
    const auto [from, to] = job_.range;
    const Window first = windowing.last_holding(from);
    backfill_ = {first.start, windowing.period_of(to).start};
    if (windowing.is_hopping()) {
      if (first.start < from) backfill_.from = windowing.first_after(first.end).start;
      backfill_.to = windowing.last_holding(windowing.first_after(to).start - 1).end;
    } else if (first.start < from) {
      backfill_.from = first.end;
    }
    if (backfill_.to <= backfill_.from ||
        !backfill_.covers(windowing.last_holding(backfill_.from))) {
      throw Error(
          ErrorKind::usage,
          fmt::format("no whole window lies between --from and --to; the nearest is {} to {}",
                      zone.rfc3339(first.start), zone.rfc3339(first.end)));
    }
    if (backfill_.from == from && backfill_.to == to) return;
    job_.range = {backfill_.from, backfill_.to};
    environment_.notify(fmt::format("only whole windows are recounted, from {} to {}",
                                    zone.rfc3339(backfill_.from), zone.rfc3339(backfill_.to)));
  }

  void tell_limits_of(const Recount& recount) const {
    if (!recount.all_have_ids) {
      environment_.notify(
          "some events have no id, so later events for this range will be recorded "
          "as missed, since they cannot be told from these; name one with --id");
    } else if (recount.has_repeated_ids) {
      environment_.notify(
          "ids repeat, so they do not identify events, and later events for this range that have "
          "one of them will be recorded as missed; name a unique field with --id");
    }
  }

  void on_row(const Row& row) override {
    if (!job_.is_dry_run) writer_.add(row);
    if (row.kind == RowKind::correction && row.cause == Cause::late) {
      unpublished_[row.window.end][std::string(row.group)].keep(row);
    }
  }

  void compare_windows(Recount& recount) {
    std::map<Time, std::vector<Run>> published;
    ledger_.for_each_window(job_.range, [&](std::span<const Run> runs) {
      published[runs[0].window.end].assign(runs.begin(), runs.end());
    });
    for (const auto& [id, table] : recount.windows) published[id.time];
    for (const auto& [end, rows] : unpublished_) published[end];
    for (const auto& [end, runs] : published) {
      const Window window = windows_.windowing().ending_at(end);
      if (!backfill_.covers(window) || !windows_.is_restatable(window)) continue;
      auto latest = latest_rows(ledger_, runs);
      for (const auto& [group, kept] : unpublished_[end]) latest[group] = kept;
      const auto recounted =
          recount.windows.try_emplace({TableId::Kind::window, end}, layout_.width()).first;
      compare_groups(window, latest, recounted->second);
    }
  }

  void compare_groups(Window window, std::map<std::string, KeptRow, std::less<>>& latest,
                      const StateTable& recounted) {
    for (StateTable::Index row = 0; row < recounted.size(); ++row)
      latest[std::string(recounted.key(row).text())];
    RecountedWindow outcome{window};
    std::vector<Decimal> nothing(layout_.value_count());
    layout_.values_of(layout_.empty(), nothing);
    std::vector<Decimal> after = nothing;
    std::vector<Decimal> delta = nothing;
    for (const auto& [group, kept] : latest) {
      const StateTable::Index row = recounted.find(Key(group));
      const ConstCells cells = row == StateTable::kAbsent ? layout_.empty() : recounted.read(row);
      const std::vector<Decimal>& before = kept.exists() ? kept.values() : nothing;
      layout_.values_of(cells, after);
      outcome.before += totals_of(before);
      outcome.after += totals_of(after);
      const int64_t revision = kept.row().revision + (after != before ? 1 : 0);
      // Even equal values can have different cells behind them, as an average can.
      if (windows_.keeps_cells_of(window))
        windows_.restatements().overwrite(window, Key(group), cells, revision);
      if (after == before) continue;
      ++outcome.groups_changed;
      if (after == nothing) outcome.groups_removed.push_back(group);
      layout_.delta_of(before, after, delta);
      engine_.context().publish({RowKind::correction, window, group, revision, Cause::backfill,
                                 after, delta, kNoTime, kNoTime, generation_});
    }
    if (outcome.groups_changed > 0) result_.windows.push_back(std::move(outcome));
  }

  [[nodiscard]] bool repeats_last(const Recount& recount) const {
    const std::vector<BackfillRecord> earlier = ledger_.backfills();
    const auto last =
        std::find_if(earlier.rbegin(), earlier.rend(), [&](const BackfillRecord& other) {
          return other.from < job_.range.to && job_.range.from < other.to;
        });
    return result_.windows.empty() && last != earlier.rend() && last->from == job_.range.from &&
           last->to == job_.range.to && last->digest == recount.digest;
  }

  void apply(Recount& recount) {
    Commit commit{.checkpoint = ledger_.checkpoint(), .sources = recount.positions};
    if (repeats_last(recount)) {
      // The same events may have come in other files.
      if (commit.sources.empty()) return;
      windows_.backfills() = earlier_;  // A repeat keeps no ids, so it must not be the last.
      commit.state = engine_.save();
      writer_.commit(std::move(commit));
      writer_.wait();
      return;
    }
    SealedTables& sealed = engine_.context().sealed;
    for (auto& [id, table] : recount.sightings) {
      table.forget_saves();
      sealed.adopt(
          {id.kind, id.time, sightings_detail(static_cast<size_t>(id.detail), generation_)},
          std::move(table));
    }
    sealed.adopt({TableId::Kind::backfilled_ids, generation_}, std::move(recount.ids));
    commit.state = engine_.save();
    commit.backfill = {generation_,
                       wall_clock(),
                       job_.range.from,
                       job_.range.to,
                       recount.events,
                       recount.digest,
                       fmt::format("{}", fmt::join(names_of(job_.input.sources), " ")),
                       job_.reason};
    writer_.commit(std::move(commit));
    writer_.wait();
    result_.was_applied = true;
  }

  BackfillJob job_;
  const Environment& environment_;
  LedgerWriter writer_;
  Ledger& ledger_;
  CellLayout layout_;
  Engine engine_;
  WindowOperator& windows_;
  Backfill backfill_;
  Backfills earlier_;
  int64_t generation_;
  std::map<Time, std::map<std::string, KeptRow>> unpublished_;  // By window end and group.
  BackfillResult result_;
};

}  // namespace

BackfillResult run_backfill(const BackfillJob& job, const Environment& environment) {
  return BackfillRun(job, environment).run();
}

}  // namespace wmark
