#include "job/backfill_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "job/backfill_reading.hpp"
#include "job/backfill_sources.hpp"
#include "ledger/ledger_writer.hpp"
#include "ledger/queries/rows.hpp"

namespace wmark {
namespace {

EngineSpec spec_for(const BackfillJob& job, const Ledger& ledger) {
  EngineSpec spec = ledger.engine_spec();
  spec.id_column = job.id_column;
  return spec;
}

// A window's end and start, by which windows are ordered.
using WindowPlace = std::pair<Time, Time>;
WindowPlace place_of(Window window) { return {window.end, window.start}; }

class BackfillRun : private RowListener {
 public:
  BackfillRun(const BackfillJob& job, const Environment& environment)
      : job_(job),
        environment_(environment),
        writer_(job.ledger_path, nullptr),
        ledger_(writer_.ledger()),
        engine_(spec_for(job, ledger_), *this, ledger_.state()),
        recount_(engine_.begin_recount({job.range.from, job.range.to})) {
    engine_.use_archive(ledger_.archive());
  }

  BackfillResult run() {
    settle_range();
    read_for_recount(job_, ledger_, engine_, *recount_, environment_);
    const RecountFacts facts = recount_->finish();
    std::vector<SourcePosition> positions =
        positions_after(job_, ledger_, engine_.sequencer().tracker().newest(), environment_.notify);
    tell_limits_of(facts);
    result_.events = facts.events;

    // A job that was killed may have left corrections unpublished, and they come first.
    engine_.publish_corrections();
    restate_windows();
    result_.needs_consent = !job_.is_dry_run && !job_.may_empty_windows &&
                            std::ranges::any_of(result_.windows, &RecountedWindow::is_emptied);
    if (!job_.is_dry_run && !result_.needs_consent) apply(facts, std::move(positions));
    return result_;
  }

 private:
  void settle_range() {
    const auto [from, to] = recount_->range();
    if (from == job_.range.from && to == job_.range.to) return;
    job_.range = {from, to};
    const Zone zone = ledger_.shape().zone();
    environment_.notify(fmt::format("only whole windows are recounted, from {} to {}",
                                    zone.rfc3339(from), zone.rfc3339(to)));
  }

  void tell_limits_of(const RecountFacts& recount) const {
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
      unpublished_[place_of(row.window)][std::string(row.group)].keep(row);
    }
  }

  void restate_windows() {
    std::map<WindowPlace, std::vector<Publication>> published;
    ledger_.for_each_window(job_.range, [&](std::span<const Publication> publications) {
      published[place_of(publications[0].window)].assign(publications.begin(), publications.end());
    });
    for (const Window window : recount_->windows()) published[place_of(window)];
    for (const auto& [place, rows] : unpublished_) published[place];

    for (const auto& [place, publications] : published) {
      const Window window{place.second, place.first};
      if (!recount_->restates(window)) continue;
      LatestRows latest = latest_rows(ledger_, publications);
      for (const auto& [group, kept] : unpublished_[place]) latest[group] = kept;
      RecountedWindow outcome = recount_->restate(window, std::move(latest));
      if (outcome.groups_changed > 0) result_.windows.push_back(std::move(outcome));
    }
    engine_.drain();
  }

  [[nodiscard]] bool repeats_last(const RecountFacts& recount) const {
    const std::vector<BackfillRecord> earlier = ledger_.backfills();
    const auto last =
        std::find_if(earlier.rbegin(), earlier.rend(), [&](const BackfillRecord& other) {
          return other.from < job_.range.to && job_.range.from < other.to;
        });
    return result_.windows.empty() && last != earlier.rend() && last->from == job_.range.from &&
           last->to == job_.range.to && last->digest == recount.digest;
  }

  void apply(const RecountFacts& recount, std::vector<SourcePosition> positions) {
    Commit commit{.checkpoint = ledger_.checkpoint(), .sources = std::move(positions)};
    if (repeats_last(recount)) {
      // The same events may be in different files, which `wm run` must then treat as already read.
      if (commit.sources.empty()) return;
      commit.state = engine_.save();
      writer_.commit(std::move(commit));
      writer_.wait();
      return;
    }
    recount_->keep();
    commit.state = engine_.save();
    commit.backfill = {recount.generation,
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
  Engine engine_;
  std::unique_ptr<Recount> recount_;
  std::map<WindowPlace, LatestRows> unpublished_;
  BackfillResult result_;
};

}  // namespace

BackfillResult run_backfill(const BackfillJob& job, const Environment& environment) {
  return BackfillRun(job, environment).run();
}

}  // namespace wmark
