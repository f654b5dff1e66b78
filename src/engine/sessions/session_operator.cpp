#include "engine/sessions/session_operator.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace wmark {
namespace {

constexpr TableId kOpenSessions{TableId::Kind::open_sessions, 0};

}  // namespace

SessionOperator::SessionOperator(OperatorContext& context, const JobShape& shape)
    : context_(context),
      layout_(shape),
      gap_(shape.gap),
      sealed_(context, layout_, gap_),
      missed_(context, layout_),
      alarms_(gap_),
      values_(layout_.value_count()) {}

SessionOperator::GroupId SessionOperator::add_group(const Key& key) {
  groups_.emplace_back();
  return names_.add(key);
}

[[gnu::always_inline]] inline void SessionOperator::prefetch_group(GroupId id) const {
  prefetch(&groups_[id]);
  prefetch(&groups_[id].alarm);
}

void SessionOperator::add(const SequencedEvents& input) {
  for (size_t offset = 0; offset < input.events.size(); ++offset)
    context_.judge(input, offset,
                   [&](const Batch& batch, size_t row) { return add_one(batch, row); });
}

Verdict SessionOperator::add_one(const Batch& batch, size_t row) {
  const Key& key = batch.keys[0][row];
  const Window own{batch.event_time[row], batch.event_time[row] + gap_};
  if (!names_.fits_cache()) {
    names_.look_ahead(batch.keys[0], row, [&](std::span<const GroupId> ids) {
      for (const GroupId ahead : ids) prefetch_group(ahead);
    });
  }
  GroupId id = names_.find(key);

  // A late session that is complete counts as sealed even before it is published, since when that
  // happens depends on the clock and on restarts.
  Time merged_end = own.end;
  bool is_late = false;
  bool is_inside_open = false;
  std::optional<Time> frozen_end;  // End of a touched session that can no longer be corrected.
  if (id != KeyTable::kAbsent) {
    const GroupSessions& sessions = groups_[id].unpublished;
    sessions.for_each(
        [&](const Session& other) {
          merged_end = std::max(merged_end, other.window.end);
          is_late |= other.is_late;
          if (!is_complete(other.window.end)) {
            is_inside_open |= other.window.start <= own.start;
          } else if (!corrects(other.window.end)) {
            frozen_end = other.window.end;
          }
        },
        own);
  }

  std::vector<SealedSessions::Found> touched;
  // Only an event behind the watermark can reach back to a sealed session.
  if (!is_inside_open && is_complete(own.start)) {
    const bool reaches_back = own.start <= sealed_.last_end(key);
    is_late |= reaches_back || is_complete(merged_end);
    // Sessions past correction are not stored, so judge by the event's own time.
    if (is_late && !corrects(own.start)) return refuse(batch, row, own, own.start);
    if (reaches_back) touched = sealed_.touching(key, own);
    for (const auto& found : touched) {
      if (!corrects(found.window.end)) frozen_end = found.window.end;
    }
    if (frozen_end) return refuse(batch, row, own, *frozen_end);
  }

  if (id == KeyTable::kAbsent) id = add_group(key);
  Window span = own;
  for (const auto& found : touched) span = span.joined(found.window);
  Session& merged = session_over(id, span);
  merged.is_late |= is_late;
  for (const auto& found : touched) merged.absorb(sealed_.take(key, found), layout_);
  merged.add(batch, row, layout_);
  schedule(id, merged.window.end);
  note_change(id);
  return {.is_late = is_late};
}

void SessionOperator::try_sums(const Batch& batch, size_t row) {
  const GroupId id = names_.find(batch.keys[0][row]);
  const Time time = batch.event_time[row];
  if (id == KeyTable::kAbsent || is_complete(time)) return;
  const Session* const session = groups_[id].unpublished.first_from(time);
  if (session == nullptr || session->window.start > time + gap_) return;
  std::vector<Decimal> cells(session->cells().begin(), session->cells().end());
  layout_.add(cells, batch, row);
}

Verdict SessionOperator::refuse(const Batch& batch, size_t row, Window window, Time judged_end) {
  if (context_.records_missed) {
    layout_.add(missed_.cells_for(window, batch.keys[0][row]), batch, row);
    has_corrections_ = true;
  }
  return {.is_late = true,
          .is_dropped = true,
          .is_set_aside = context_.rules.policy_of(judged_end + 1) == Policy::side};
}

Session& SessionOperator::session_over(GroupId id, Window span) {
  GroupSessions& sessions = groups_[id].unpublished;
  session_count_ -= sessions.size();
  Session& merged = sessions.covering(span, layout_);
  session_count_ += sessions.size();
  return merged;
}

void SessionOperator::schedule(GroupId id, Time end) {
  Group& group = groups_[id];
  if (is_complete(end)) {
    has_corrections_ = true;
    if (!std::exchange(group.has_corrections, true)) with_corrections_.push_back(id);
  } else if (end < group.alarm) {
    group.alarm = end;
    alarms_.add({end + 1, id});
  }
}

void SessionOperator::note_change(GroupId id) {
  if (context_.is_saved && !std::exchange(groups_[id].is_unsaved, true)) unsaved_.push_back(id);
}

void SessionOperator::seal(bool with_corrections) {
  constexpr size_t kLookAhead = 16;
  if (!context_.watermark.has_sealed(alarms_.next())) {
    if (with_corrections) publish_corrections();
    return;
  }
  alarms_.ring_through(context_.watermark.time, rung_);
  for (size_t at = 0; at < rung_.size() + kLookAhead; ++at) {
    if (at < rung_.size()) prefetch_group(rung_[at].group);
    if (at >= kLookAhead) wake(rung_[at - kLookAhead]);
  }
  // Corrections are sorted in among the complete sessions, ahead of the seals.
  if (with_corrections) publish_corrections();
  if (!complete_.empty()) {
    publish_complete();
    forget_empty_groups();
  }
  sealed_.free_before(context_.rules.first_correctable(context_.watermark));
}

void SessionOperator::wake(const Alarm& alarm) {
  Group& group = groups_[alarm.group];
  if (group.alarm != alarm.time - 1) return;  // Stale: an earlier alarm replaced this one.
  const Session* const next = group.unpublished.first_from(std::exchange(group.alarm, kNever));
  if (next == nullptr) return;
  if (is_complete(next->window.end)) {
    take_complete(alarm.group);
  } else {
    schedule(alarm.group, next->window.end);
  }
}

void SessionOperator::take_complete(GroupId id) {
  GroupSessions& sessions = groups_[id].unpublished;
  while (const Session* const first = sessions.first_from(kNoTime)) {
    if (!is_complete(first->window.end)) {
      schedule(id, first->window.end);
      return;
    }
    prefetch(&names_.key(id));
    complete_.push_back({id, sessions.take_first()});
    --session_count_;
    note_change(id);
  }
}

void SessionOperator::publish_corrections() {
  if (!std::exchange(has_corrections_, false)) return;
  for (const GroupId id : std::exchange(with_corrections_, {})) {
    groups_[id].has_corrections = false;
    take_complete(id);
  }
  publish_complete();
  missed_.publish(missed_phase);
  forget_empty_groups();
}

void SessionOperator::publish_complete() {
  struct Turn {
    bool is_seal;
    Time end;
    Time start;
    const Key* group;
    Session* session;
  };
  std::vector<Turn> turns;
  turns.reserve(complete_.size());
  for (auto& [id, session] : complete_) {
    turns.push_back(
        {!session.is_late, session.window.end, session.window.start, &names_.key(id), &session});
  }
  std::ranges::sort(turns, [](const Turn& left, const Turn& right) {
    const auto place = [](const Turn& turn) {
      return std::tie(turn.is_seal, turn.end, turn.start);
    };
    return place(left) != place(right) ? place(left) < place(right) : *left.group < *right.group;
  });
  std::vector<Key> names(turns.size());
  std::ranges::transform(turns, names.begin(), [](const Turn& turn) { return *turn.group; });
  for (size_t at = 0; at < turns.size(); ++at) {
    sealed_.look_ahead(names, at);
    context_.order = {turns[at].is_seal ? seals_phase : corrections_phase, turns[at].end,
                      turns[at].start};
    publish_session(names[at], *turns[at].session);
  }
  complete_.clear();
}

// Compaction renumbers the groups, so it runs only when most are empty.
void SessionOperator::forget_empty_groups() {
  constexpr size_t kFewest = 1024;
  if (groups_.size() < 2 * (static_cast<size_t>(session_count_) + unsaved_.size()) + kFewest)
    return;
  const KeyTable names = std::exchange(names_, {});
  auto groups = std::exchange(groups_, {});
  alarms_ = Alarms(gap_);

  with_corrections_.clear();
  unsaved_.clear();
  for (GroupId old = 0; old < groups.size(); ++old) {
    if (groups[old].unpublished.empty() && !groups[old].is_unsaved) continue;
    const GroupId id = add_group(names.key(old));
    GroupSessions& sessions = groups_[id].unpublished = std::move(groups[old].unpublished);
    sessions.for_each([&](const Session& session) { schedule(id, session.window.end); });
    if (groups[old].is_unsaved) note_change(id);
  }
}

void SessionOperator::publish_session(const Key& group, Session& session) {
  layout_.values_of(session.cells(), values_);
  Row row{.window = session.window, .group = group.text(), .values = values_};
  if (!session.is_late) {
    publish(row);
    sealed_.add(group, std::move(session), 0);
    return;
  }
  std::vector<Decimal> nothing(values_.size());
  std::vector<Decimal> delta(values_.size());
  layout_.values_of(layout_.empty(), nothing);
  PublishedSession same_window{.values = nothing};
  for (const PublishedSession& old : session.take_replaced()) {
    if (old.window == session.window) {
      same_window = old;
      continue;
    }
    layout_.delta_of(old.values, nothing, delta);
    publish(
        {RowKind::withdraw, old.window, row.group, old.revision + 1, Cause::late, nothing, delta});
  }
  layout_.delta_of(same_window.values, values_, delta);
  publish({RowKind::correction, row.window, row.group, same_window.revision + 1, Cause::late,
           values_, delta});
  sealed_.add(group, std::move(session), same_window.revision + 1);
}

void SessionOperator::publish(const Row& row) {
  // A session that starts within one gap of `begins_at` may lack events from before the job began.
  if (row.window.start - gap_ < context_.begins_at) {
    context_.withhold(totals_of(row.added()));
  } else {
    context_.publish(row);
  }
}

Time SessionOperator::last_seal(Time newest) {
  Time last = kNoTime;
  for (const Group& group : groups_) {
    group.unpublished.for_each([&](const Session& session) {
      const auto [start, end] = session.window;
      if (start <= newest) last = std::max(last, end + 1);
    });
  }
  return last;
}

int64_t SessionOperator::open_windows(All all) {
  int64_t count = 0;
  for (Operator* shard : all) count += dynamic_cast<SessionOperator&>(*shard).session_count_;
  return count;
}

size_t SessionOperator::private_bytes() const {
  constexpr size_t kBytesPerValue = 64;
  size_t bytes =
      names_.bytes() + groups_.size() * sizeof(Group) +
      static_cast<size_t>(session_count_) * (sizeof(Session) + layout_.width() * sizeof(Decimal));
  if (layout_.distincts().empty()) return bytes;
  for (const Group& group : groups_) {
    group.unpublished.for_each(
        [&](const Session& session) { bytes += kBytesPerValue * session.distinct_values(); });
  }
  return bytes;
}

// A changed group is saved in full. An empty text is the tombstone of a removed group.
void SessionOperator::prepare_save() {
  sealed_.write_out_large();
  if (const StateTable* old = context_.open.find(kOpenSessions);
      old != nullptr && old->size() > 2 * groups_.size()) {
    context_.open.take(kOpenSessions);
    for (GroupId id = 0; id < groups_.size(); ++id) note_change(id);
  }
  StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  std::string text;
  for (const GroupId id : std::exchange(unsaved_, {})) {
    Group& group = groups_[id];
    group.is_unsaved = false;
    if (group.unpublished.empty() && table.find(names_.key(id)) == StateTable::kAbsent) continue;
    text.clear();
    SerialWriter sessions(text);
    group.unpublished.for_each([&](const Session& session) { session.save(sessions); });
    table.change_text(table.find_or_add(names_.key(id), {})).assign(text);
  }
}

void SessionOperator::save(All all, SerialWriter& header) {
  int64_t levels = 0;
  for (Operator* shard : all)
    levels = std::max(levels, dynamic_cast<SessionOperator&>(*shard).sealed_.levels());
  header.integer(levels);
}

void SessionOperator::restore(SerialReader& header) {
  sealed_.restore_levels(header.integer());
  has_corrections_ = missed_.has_unpublished();
  const StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  for (StateTable::Index row = 0; row < table.size(); ++row) {
    if (table.read_text(row).empty()) continue;
    const GroupId id = add_group(table.key(row));
    for (SerialReader sessions(table.read_text(row)); !sessions.done();) {
      Session session = Session::restored(sessions, layout_);
      const Window span = session.window;
      session_over(id, span) = std::move(session);
      schedule(id, span.end);
    }
  }
}

}  // namespace wmark
