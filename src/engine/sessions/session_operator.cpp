#include "engine/sessions/session_operator.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/prefetch.hpp"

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
      values_(layout_.value_count()) {}

SessionOperator::Group* SessionOperator::find(const Key& key) const {
  const auto known = groups_.find(key);
  return known != groups_.end() ? known->second.get() : nullptr;
}

SessionOperator::Group& SessionOperator::add_group(const Key& key) {
  auto group = std::make_unique<Group>(Group{.name = std::string(key.text())});
  const Key kept(group->name);
  return *groups_.emplace(kept, std::move(group)).first->second;
}

// With many groups, each of the three steps to an event's session would wait for memory.
[[gnu::always_inline]] inline void SessionOperator::prefetch(const std::vector<Key>& keys,
                                                             size_t row) const {
  constexpr size_t kStep = 4;
  if (row + 3 * kStep >= keys.size()) return;
  prefetch_in(groups_, keys[row + 3 * kStep]);
  if (const Group* group = find(keys[row + 2 * kStep])) {
    __builtin_prefetch(group);
    __builtin_prefetch(&group->name);
  }
  if (const Group* group = find(keys[row + kStep]);
      group != nullptr && !group->unpublished.empty()) {
    const auto* node = reinterpret_cast<const char*>(&*group->unpublished.begin());
    for (const int offset : {-32, 32, 96}) __builtin_prefetch(node + offset);
  }
}

Verdict SessionOperator::add(const Batch& batch, size_t row) {
  const Key& key = batch.keys[0][row];
  const Window own{batch.event_time[row], batch.event_time[row] + gap_};
  prefetch(batch.keys[0], row);
  Group* group = find(key);

  Time merged_end = own.end;
  bool is_late = false;
  if (group != nullptr) {
    const Sessions& sessions = group->unpublished;
    for (auto other = sessions.lower_bound(own.start);
         other != sessions.end() && other->second.window.start <= own.end; ++other) {
      merged_end = std::max(merged_end, other->first);
      is_late |= other->second.is_late;
    }
  }
  // Only an event behind the watermark can reach back to a sealed session.
  const bool reaches_back = is_complete(own.start) && own.start <= sealed_.last_end(key);
  is_late |= reaches_back || is_complete(merged_end);

  std::vector<SealedSessions::Found> touched;
  if (reaches_back || is_complete(merged_end)) {
    // Sessions that may not be corrected are not kept, so the event's own time decides.
    if (!corrects(own.start)) return refuse(batch, row, own, own.start);
    if (reaches_back) touched = sealed_.touching(key, own);
    for (const auto& found : touched) {
      if (!corrects(found.window.end)) return refuse(batch, row, own, found.window.end);
    }
  }

  if (group == nullptr) group = &add_group(key);
  Window span = own;
  for (const auto& found : touched) span = span.joined(found.window);
  Session& merged = session_over(*group, span);
  merged.is_late |= is_late;
  for (const auto& found : touched) merged.absorb(sealed_.take(key, found), layout_);
  merged.add(batch, row, layout_);
  schedule(*group, merged.window.end);
  note_change(*group);
  return {.is_late = is_late};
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

// Merges the sessions that touch the span into one that covers it.
Session& SessionOperator::session_over(Group& group, Window span) {
  Sessions& sessions = group.unpublished;
  auto other = sessions.lower_bound(span.start);
  const auto touches = [&](Window window) {
    return other != sessions.end() && other->second.window.start <= window.end;
  };
  if (!touches(span)) {
    ++session_count_;
    return sessions.try_emplace(other, span.end, span, layout_)->second;
  }
  Sessions::node_type node = sessions.extract(other++);
  Session& merged = node.mapped();
  merged.window = merged.window.joined(span);
  for (; touches(merged.window); other = sessions.erase(other), --session_count_) {
    merged.absorb(std::move(other->second), layout_);
  }
  node.key() = merged.window.end;
  return sessions.insert(other, std::move(node))->second;
}

void SessionOperator::schedule(Group& group, Time end) {
  if (is_complete(end)) {
    has_corrections_ = true;
    if (std::exchange(group.has_corrections, true)) return;
    with_corrections_.push_back(&group);
  } else {
    if (end >= group.alarm) return;
    group.alarm = end;
    alarms_.emplace(end, &group);
    next_seal_ = std::min(next_seal_, end + 1);
  }
  ++group.references;
}

void SessionOperator::note_change(Group& group) {
  if (!context_.is_saved || std::exchange(group.is_unsaved, true)) return;
  unsaved_.push_back(&group);
  ++group.references;
}

void SessionOperator::release(Group& group) {
  if (--group.references == 0 && group.unpublished.empty())
    groups_.erase(groups_.find(Key(group.name)));
}

void SessionOperator::seal() {
  std::vector<Complete> complete;
  // In three passes, so that the waits for different groups' memory overlap.
  std::vector<Alarm> woken;
  for (; !alarms_.empty() && is_complete(alarms_.top().first); alarms_.pop()) {
    __builtin_prefetch(woken.emplace_back(alarms_.top()).second);
  }
  for (const auto& [time, group] : woken) {
    if (group->alarm == time) group->alarm = kNever;
    if (!group->unpublished.empty()) __builtin_prefetch(&*group->unpublished.begin());
  }
  for (const auto& [time, group] : woken) take_complete(*group, complete);
  if (!complete.empty()) {
    // Corrections come before the next seal.
    for (Group* group : with_corrections_) take_complete(*group, complete);
    publish(complete);
    publish_corrections();
  }
  for (const auto& [time, group] : woken) release(*group);
  next_seal_ = alarms_.empty() ? kNever : alarms_.top().first + 1;
  sealed_.free_before(context_.rules.first_correctable(context_.watermark));
}

void SessionOperator::take_complete(Group& group, std::vector<Complete>& complete) {
  Sessions& sessions = group.unpublished;
  while (!sessions.empty() && is_complete(sessions.begin()->first)) {
    complete.push_back({&group, sessions.extract(sessions.begin())});
    --session_count_;
    note_change(group);
  }
  if (!sessions.empty()) schedule(group, sessions.begin()->first);
}

void SessionOperator::publish_corrections() {
  if (!std::exchange(has_corrections_, false)) return;
  std::vector<Complete> complete;
  for (Group* group : with_corrections_) take_complete(*group, complete);
  publish(complete);
  for (Group* group : std::exchange(with_corrections_, {})) {
    group->has_corrections = false;
    release(*group);
  }
  missed_.publish();
}

void SessionOperator::publish(std::vector<Complete>& complete) {
  struct Turn {
    bool is_seal;
    Time end;
    Time start;
    Key group;
    Session* session;
  };
  std::vector<Turn> turns;
  turns.reserve(complete.size());
  for (const auto& [group, node] : complete) {
    Session& session = node.mapped();
    turns.push_back(
        {!session.is_late, session.window.end, session.window.start, Key(group->name), &session});
  }
  std::ranges::sort(turns, [](const Turn& left, const Turn& right) {
    const auto place = [](const Turn& turn) {
      return std::tie(turn.is_seal, turn.end, turn.start);
    };
    return place(left) != place(right) ? place(left) < place(right) : left.group < right.group;
  });
  for (const Turn& turn : turns) sealed_.prefetch(turn.group);
  for (const Turn& turn : turns) publish_session(turn.group, *turn.session);
}

void SessionOperator::publish_session(const Key& group, Session& session) {
  layout_.values_of(session.cells(), values_);
  Row row{.window = session.window, .group = group.text(), .values = values_};
  if (!session.is_late) {
    context_.publish(row);
    sealed_.add(group, std::move(session), 0);
    return;
  }
  std::vector<Decimal> nothing(values_.size());
  std::vector<Decimal> delta(values_.size());
  layout_.values_of(layout_.empty(), nothing);
  PublishedSession same_window{.values = nothing};
  std::ranges::sort(session.replaces, {},
                    [](const PublishedSession& old) { return old.window.end; });
  for (const PublishedSession& old : std::exchange(session.replaces, {})) {
    if (old.window == session.window) {
      same_window = old;
      continue;
    }
    layout_.delta_of(old.values, nothing, delta);
    context_.publish(
        {RowKind::withdraw, old.window, row.group, old.revision + 1, Cause::late, nothing, delta});
  }
  layout_.delta_of(same_window.values, values_, delta);
  context_.publish({RowKind::correction, row.window, row.group, same_window.revision + 1,
                    Cause::late, values_, delta});
  sealed_.add(group, std::move(session), same_window.revision + 1);
}

Time SessionOperator::last_seal() {
  Time last = kNoTime;
  for (const auto& [name, group] : groups_) {
    if (!group->unpublished.empty()) last = std::max(last, group->unpublished.rbegin()->first + 1);
  }
  return last;
}

size_t SessionOperator::private_bytes() const {
  constexpr size_t kBytesPerValue = 64;
  size_t bytes = groups_.size() * (sizeof(Group) + 32) +
                 static_cast<size_t>(session_count_) *
                     (sizeof(Session) + 48 + layout_.width() * sizeof(Decimal));
  for (const CellLayout::Slot& distinct : layout_.distincts()) {
    for (const auto& [name, group] : groups_) {
      for (const auto& [end, session] : group->unpublished) {
        bytes += kBytesPerValue * static_cast<size_t>(session.cells()[distinct.cell].whole_part());
      }
    }
  }
  return bytes;
}

// A group that changed is saved whole, and one that has gone as an empty text.
void SessionOperator::save(SerialWriter& out) {
  sealed_.save(out);
  if (const StateTable* old = context_.open.find(kOpenSessions);
      old != nullptr && old->size() > 2 * groups_.size()) {
    context_.open.take(kOpenSessions);
    for (const auto& [key, group] : groups_) note_change(*group);
  }
  StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  for (Group* group : std::exchange(unsaved_, {})) {
    const Key key(group->name);
    if (!group->unpublished.empty() || table.find(key) != StateTable::kAbsent) {
      table.change_text(table.find_or_add(key, {}), [&](std::string& text) {
        text.clear();
        SerialWriter sessions(text);
        for (const auto& [end, session] : group->unpublished) session.save(sessions);
      });
    }
    group->is_unsaved = false;
    release(*group);
  }
}

void SessionOperator::restore(SerialReader& in) {
  sealed_.restore(in);
  has_corrections_ = missed_.has_unpublished();
  const StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  for (StateTable::Index row = 0; row < table.size(); ++row) {
    for (SerialReader sessions(table.read_text(row)); !sessions.done();) {
      Group* known = find(table.key(row));
      Group& group = known != nullptr ? *known : add_group(table.key(row));
      Session session = Session::restored(sessions, layout_);
      const Window span = session.window;
      session_over(group, span) = std::move(session);
      schedule(group, span.end);
    }
  }
}

}  // namespace wmark
