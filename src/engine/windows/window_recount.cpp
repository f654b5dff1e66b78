#include "engine/windows/window_recount.hpp"

#include <fmt/format.h>

#include "core/checksum.hpp"
#include "engine/deduplicator.hpp"

namespace wmark {

WindowRecount::WindowRecount(WindowOperator& job, Window range)
    : job_(job),
      facts_{.generation = job.backfills_.count() + 1},
      context_{.listener = this},
      counter_(context_, job.shape_) {
  narrow_to_whole_windows(range);
  counter_.silent_steps_.add_all_of(job.silent_steps_);
}

void WindowRecount::narrow_to_whole_windows(Window range) {
  const Zone zone = job_.shape_.zone();
  const Watermark watermark = job_.context_.watermark;
  const auto [from, to] = range;
  if (!watermark.has_sealed(to)) {
    const std::string since = watermark.time == kNoTime
                                  ? ""
                                  : ", since the watermark is at " + zone.rfc3339(watermark.time);
    throw Error(ErrorKind::usage,
                "that period is still open" + since +
                    "; give an earlier --to, or seal it with `wm run --seal-through`");
  }
  const Windowing& windowing = job_.windowing_;
  const Window first = windowing.last_holding(from);
  backfill_ = {first.start, windowing.period_of(to).start};
  if (windowing.is_hopping()) {
    if (first.start < from) backfill_.from = windowing.first_after(first.end).start;
    backfill_.to = windowing.last_holding(windowing.first_after(to).start - 1).end;
  } else if (first.start < from) {
    backfill_.from = first.end;
  }
  if (backfill_.to <= backfill_.from || !backfill_.covers(windowing.last_holding(backfill_.from))) {
    throw Error(ErrorKind::usage,
                fmt::format("no whole window lies between --from and --to; the nearest is {} to {}",
                            zone.rfc3339(first.start), zone.rfc3339(first.end)));
  }
}

void WindowRecount::add(const Events& events) {
  if (events.size() == 0) return;
  const std::vector<Key>& ids = events.batch->keys[*job_.context_.id_column];
  for (size_t row = events.begin; row < events.end; ++row) {
    ids_.look_ahead(ids, row);
    const Time time = events.batch->event_time[row];
    keep_id(ids[row], time);
    facts_.digest += checksum(ids[row].text(), static_cast<uint64_t>(time));
  }
  facts_.events += static_cast<int64_t>(events.size());
  no_watermarks_.resize(std::max(no_watermarks_.size(), events.size()));
  counter_.add({events, no_watermarks_.data()});
}

void WindowRecount::keep_id(const Key& id, Time time) {
  if (is_null_id(id)) {
    facts_.all_have_ids = false;
    return;
  }
  const StateTable::Index known = ids_.size();
  facts_.has_repeated_ids |= ids_.find_or_add(id, std::array{Backfills::mark_of(time)}) < known;
}

RecountFacts WindowRecount::finish() {
  for (StateTable::Index row = 0; facts_.has_repeated_ids && row < ids_.size(); ++row)
    ids_.change(row)[0] = Decimal::null();
  backfill_.has_ids = facts_.all_have_ids;

  context_.watermark = {2 * kTimeLimit};
  counter_.seal(false);
  for (const SavedRows& saved : context_.sealed.save().merged) {
    auto& tables = saved.table.kind == TableId::Kind::window ? windows_ : distinct_index_;
    tables.try_emplace(saved.table, saved.width).first->second.load(saved.rows);
  }
  return facts_;
}

std::vector<Window> WindowRecount::windows() const {
  std::vector<Window> all;
  all.reserve(windows_.size());
  for (const auto& [id, table] : windows_) all.push_back(job_.windowing_.ending_at(id.time));
  return all;
}

RecountedWindow WindowRecount::restate(Window window, LatestRows latest) {
  const CellLayout& layout = job_.layout_;
  const StateTable& recounted =
      windows_.try_emplace({TableId::Kind::window, window.end}, layout.width()).first->second;
  for (StateTable::Index row = 0; row < recounted.size(); ++row)
    latest[std::string(recounted.key(row).text())];

  RecountedWindow outcome{window};
  std::vector<Decimal> nothing(layout.value_count());
  layout.values_of(layout.empty(), nothing);
  std::vector<Decimal> after = nothing;
  std::vector<Decimal> delta = nothing;
  for (const auto& [group, kept] : latest) {
    const StateTable::Index row = recounted.find(Key(group));
    const ConstCells cells = row == StateTable::kAbsent ? layout.empty() : recounted.read(row);
    const std::vector<Decimal>& before = kept.exists() ? kept.values() : nothing;
    layout.values_of(cells, after);
    outcome.before += totals_of(before);
    outcome.after += totals_of(after);
    const int64_t revision = kept.row().revision + (after != before ? 1 : 0);
    // Equal values can have different cells behind them, as an average can.
    if (job_.is_correctable(window))
      job_.restatements_.overwrite(window, Key(group), cells, revision);
    if (after == before) continue;

    ++outcome.groups_changed;
    if (after == nothing) outcome.groups_removed.push_back(group);
    layout.delta_of(before, after, delta);
    job_.context_.publish({RowKind::correction, window, group, revision, Cause::backfill, after,
                           delta, kNoTime, kNoTime, facts_.generation});
  }
  return outcome;
}

void WindowRecount::keep() {
  job_.backfills_.add(backfill_);
  SealedTables& sealed = job_.context_.sealed;
  for (auto& [id, table] : distinct_index_) {
    table.forget_saves();
    const auto distinct = static_cast<size_t>(id.detail);
    sealed.adopt({id.kind, id.time, distinct_index_detail(distinct, facts_.generation)},
                 std::move(table));
  }
  sealed.adopt({TableId::Kind::backfilled_ids, facts_.generation}, std::move(ids_));
}

}  // namespace wmark
