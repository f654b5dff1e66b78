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
      values_(layout_.value_count()) {}

Verdict SessionOperator::add(const Batch& batch, size_t row) {
  const Key& key = batch.keys[0][row];
  const Window own{batch.event_time[row], batch.event_time[row] + gap_};
  auto entry = groups_.find(absl::string_view(key.text().data(), key.text().size()));

  Time merged_end = own.end;
  bool is_late = false;
  if (entry != groups_.end()) {
    const Sessions& sessions = entry->second.unpublished;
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

  if (entry == groups_.end()) entry = groups_.try_emplace(std::string(key.text())).first;
  Session session(own, layout_);
  session.is_late = is_late;
  for (const auto& found : touched) session.absorb(sealed_.take(key, found), layout_);
  Session& merged = merge_into(entry->second, std::move(session));
  merged.add(batch, row, layout_);
  schedule(*entry, merged.window.end);
  note_change(*entry);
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

Session& SessionOperator::merge_into(Group& group, Session session) {
  Sessions& sessions = group.unpublished;
  auto other = sessions.lower_bound(session.window.start);
  const auto touches = [&](Window window) {
    return other != sessions.end() && other->second.window.start <= window.end;
  };
  if (!touches(session.window)) {
    ++session_count_;
    return sessions.emplace_hint(other, session.window.end, std::move(session))->second;
  }
  Sessions::node_type node = sessions.extract(other++);
  Session& merged = node.mapped();
  merged.absorb(std::move(session), layout_);
  for (; touches(merged.window); other = sessions.erase(other), --session_count_) {
    merged.absorb(std::move(other->second), layout_);
  }
  node.key() = merged.window.end;
  return sessions.insert(other, std::move(node))->second;
}

void SessionOperator::schedule(GroupEntry& entry, Time end) {
  Group& group = entry.second;
  if (is_complete(end)) {
    has_corrections_ = true;
    if (std::exchange(group.has_corrections, true)) return;
    with_corrections_.push_back(&entry);
  } else {
    if (end >= group.alarm) return;
    group.alarm = end;
    alarms_.emplace(end, &entry);
    next_seal_ = std::min(next_seal_, end + 1);
  }
  ++group.references;
}

void SessionOperator::note_change(GroupEntry& entry) {
  if (!context_.is_saved || std::exchange(entry.second.is_unsaved, true)) return;
  unsaved_.push_back(&entry);
  ++entry.second.references;
}

void SessionOperator::release(GroupEntry& entry) {
  if (--entry.second.references == 0 && entry.second.unpublished.empty())
    groups_.erase(groups_.find(entry.first));
}

void SessionOperator::seal() {
  std::vector<Complete> complete;
  std::vector<GroupEntry*> woken;
  for (; !alarms_.empty() && is_complete(alarms_.top().first); alarms_.pop()) {
    GroupEntry& entry = *woken.emplace_back(alarms_.top().second);
    if (entry.second.alarm == alarms_.top().first) entry.second.alarm = kNever;
  }
  for (GroupEntry* entry : woken) take_complete(*entry, complete);
  if (!complete.empty()) {
    // Corrections come before the next seal.
    for (GroupEntry* entry : with_corrections_) take_complete(*entry, complete);
    publish(complete);
    publish_corrections();
  }
  for (GroupEntry* entry : woken) release(*entry);
  next_seal_ = alarms_.empty() ? kNever : alarms_.top().first + 1;
  sealed_.free_before(context_.rules.first_correctable(context_.watermark));
}

void SessionOperator::take_complete(GroupEntry& entry, std::vector<Complete>& complete) {
  Sessions& sessions = entry.second.unpublished;
  while (!sessions.empty() && is_complete(sessions.begin()->first)) {
    complete.push_back({&entry, sessions.extract(sessions.begin())});
    --session_count_;
    note_change(entry);
  }
  if (!sessions.empty()) schedule(entry, sessions.begin()->first);
}

void SessionOperator::publish_corrections() {
  if (!std::exchange(has_corrections_, false)) return;
  std::vector<Complete> complete;
  for (GroupEntry* entry : with_corrections_) take_complete(*entry, complete);
  publish(complete);
  for (GroupEntry* entry : std::exchange(with_corrections_, {})) {
    entry->second.has_corrections = false;
    release(*entry);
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
        {!session.is_late, session.window.end, session.window.start, Key(group->first), &session});
  }
  std::ranges::sort(turns, [](const Turn& left, const Turn& right) {
    const auto place = [](const Turn& turn) {
      return std::tie(turn.is_seal, turn.end, turn.start);
    };
    return place(left) != place(right) ? place(left) < place(right) : left.group < right.group;
  });
  for (const Turn& turn : turns) publish_session(turn.group, *turn.session);
}

void SessionOperator::publish_session(const Key& group, Session& session) {
  layout_.values_of(session.cells(), values_);
  Row row{.window = session.window, .group = group.text(), .values = values_};
  if (!session.is_late) {
    context_.publish(row);
    sealed_.add(group, session, 0);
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
  sealed_.add(group, session, same_window.revision + 1);
}

Time SessionOperator::last_seal() {
  Time last = kNoTime;
  for (const auto& [name, group] : groups_) {
    if (!group.unpublished.empty()) last = std::max(last, group.unpublished.rbegin()->first + 1);
  }
  return last;
}

size_t SessionOperator::private_bytes() const {
  constexpr size_t kBytesPerValue = 64;
  size_t bytes = groups_.size() * (sizeof(GroupEntry) + 32) +
                 static_cast<size_t>(session_count_) *
                     (sizeof(Session) + 48 + layout_.width() * sizeof(Decimal));
  for (const CellLayout::Slot& distinct : layout_.distincts()) {
    for (const auto& [name, group] : groups_) {
      for (const auto& [end, session] : group.unpublished) {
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
    for (GroupEntry& entry : groups_) note_change(entry);
  }
  StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  for (GroupEntry* entry : std::exchange(unsaved_, {})) {
    const Key key(entry->first);
    if (!entry->second.unpublished.empty() || table.find(key) != StateTable::kAbsent) {
      table.change_text(table.find_or_add(key, {}), [&](std::string& text) {
        text.clear();
        SerialWriter sessions(text);
        for (const auto& [end, session] : entry->second.unpublished) session.save(sessions);
      });
    }
    entry->second.is_unsaved = false;
    release(*entry);
  }
}

void SessionOperator::restore(SerialReader& in) {
  sealed_.restore(in);
  has_corrections_ = missed_.has_unpublished();
  const StateTable& table = context_.open.get(kOpenSessions, StateTable::kHoldsTexts);
  for (StateTable::Index row = 0; row < table.size(); ++row) {
    for (SerialReader sessions(table.read_text(row)); !sessions.done();) {
      GroupEntry& entry = *groups_.try_emplace(std::string(table.key(row).text())).first;
      schedule(entry, merge_into(entry.second, Session::restored(sessions, layout_)).window.end);
    }
  }
}

}  // namespace wmark
