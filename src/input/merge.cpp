#include "input/merge.hpp"

#include <algorithm>

#include "core/sides.hpp"

namespace wmark {
namespace {

std::optional<std::string> on_side(const std::optional<std::string>& partition,
                                   std::optional<size_t> side) {
  if (!side) return partition;
  return partition ? partition_of_side(*side, *partition) : std::string(kSideNames[*side]);
}

}  // namespace

void Merge::remove(std::optional<size_t> side) {
  std::erase_if(cursors_,
                [&](const auto& cursor) { return !cursor || cursor->side == side.value_or(0); });
}

void Merge::add(std::unique_ptr<Cursor> cursor, std::optional<size_t> side) {
  cursor->partition = on_side(cursor->partition, side);
  if (side) has_side_[cursor->side = *side] = true;
  if (cursor->partition) {
    ++open_cursors_[*cursor->partition];
    newly_known_.push_back(*cursor->partition);
  }
  if (free_places_.empty()) {
    empty_.push_back(cursors_.size());
    cursors_.push_back(std::move(cursor));
    has_ended_.push_back(false);
    expects_turn_.push_back(false);
    return;
  }
  // The lowest first, so that cursors that come together keep their order on a tie.
  const size_t index = free_places_.extract(free_places_.begin()).value();
  empty_.push_back(index);
  cursors_[index] = std::move(cursor);
  has_ended_[index] = false;
  --ended_;
}

void Merge::expect(const std::string& partition, std::optional<size_t> side) {
  newly_known_.push_back(*on_side(partition, side));
}

void Merge::retire(const std::optional<std::string>& partition, std::optional<size_t> side) {
  newly_gone_.push_back(*on_side(partition, side));
}

bool Merge::pump(InputListener& listener, Duration limit) {
  for (const std::string& name : std::exchange(newly_known_, {})) listener.on_partition_known(name);
  for (const std::string& name : std::exchange(newly_gone_, {})) listener.on_partition_gone(name);
  const uint64_t seen = news_.rings();
  const Duration start = steady_clock();
  empty_.insert(empty_.end(), starved_.begin(), starved_.end());
  starved_.clear();

  size_t delivered = 0;
  Hold hold = Hold::none;
  while (delivered < events_per_pump_ && (hold = refill(listener)) == Hold::none &&
         !ready_.empty()) {
    delivered += deliver_next(listener);
  }
  if (ended_ == cursors_.size() && !cursors_.empty()) return false;
  if (delivered == 0 && hold != Hold::working) {
    news_.wait(seen, limit);
    // Time beyond the limit was spent suspended, which is downtime.
    report_silence(listener, std::min(steady_clock() - start, limit + 10 * kMillisecond));
  } else if (passes_starved_ && cursors_.size() > 1) {
    // A long delivery means back-pressure, during which the others may have received events.
    report_silence(listener, std::min(steady_clock() - start, 10 * kMillisecond));
  }
  return true;
}

[[gnu::always_inline]] inline Merge::Turn Merge::turn_of(size_t cursor, size_t row) const {
  if (const auto arrival = cursors_[cursor]->arrival; !arrival.empty())
    return {arrival[row], cursor};
  const Batch& batch = *cursors_[cursor]->unread.batch;
  const Time ingest = batch.ingest_time[row];
  return {ingest != kNoTime ? ingest : batch.event_time[row], cursor};
}

Merge::Hold Merge::refill(InputListener& listener) {
  Hold hold = Hold::none;
  for (size_t left = empty_.size(); left > 0; --left) {
    const size_t index = empty_.front();
    Cursor& cursor = *cursors_[index];
    switch (const Cursor::State state = cursor.refill(listener)) {
      case Cursor::State::ready:
        make_ready(index);
        expects_turn_[index] = false;
        break;
      case Cursor::State::working:
      case Cursor::State::pending:
        hold = std::max(hold, state == Cursor::State::working ? Hold::working : Hold::waiting);
        if (!passes_starved_) return hold;
        // Go on to the other cursors, since `report_silence` takes any that was not polled for
        // busy.
        empty_.push_back(index);
        break;
      case Cursor::State::starved:
        if (!passes_starved_ && cursors_.size() > 1) return Hold::waiting;
        starved_.push_back(index);
        break;
      case Cursor::State::ended:
        has_ended_[index] = true;
        ++ended_;
        if (cursor.partition && --open_cursors_[*cursor.partition] == 0)
          listener.on_partition_finished(*cursor.partition);
        break;
      case Cursor::State::left:
        has_ended_[index] = true;
        ++ended_;
        if (cursor.partition && --open_cursors_[*cursor.partition] == 0)
          open_cursors_.erase(*cursor.partition);
        cursors_[index].reset();
        free_places_.insert(index);
        hold = Hold::working;  // Its successor must be added before the others go on.
        break;
    }
    empty_.pop_front();
  }
  return hold;
}

void Merge::make_ready(size_t cursor) {
  ready_.push_back(turn_of(cursor, cursors_[cursor]->unread.begin));
  std::ranges::push_heap(ready_, std::greater{});
}

// The heap's first three include the next two, which gives the workers time to decode for them.
void Merge::announce_next_turns() {
  for (size_t place = 0; place < std::min<size_t>(ready_.size(), 3); ++place) {
    const size_t cursor = ready_[place].second;
    if (expects_turn_[cursor]) continue;
    expects_turn_[cursor] = true;
    cursors_[cursor]->expect_turn();
  }
}

size_t Merge::deliver_next(InputListener& listener) {
  const size_t index = ready_.front().second;
  std::ranges::pop_heap(ready_, std::greater{});
  ready_.pop_back();
  Cursor& cursor = *cursors_[index];
  Events events = cursor.unread;
  if (!ready_.empty()) {
    const Turn rival = ready_.front();
    announce_next_turns();
    size_t end = events.begin + 1;
    while (end < events.end && turn_of(index, end) < rival) ++end;
    events.end = end;
    // A position cannot be saved between the elements of one record.
    const Batch& batch = *events.batch;
    while (!batch.elements.empty() && events.end < cursor.unread.end &&
           batch.records[events.end].is_sibling_of(batch.records[events.end - 1]))
      ++events.end;
  }
  cursor.unread.begin = events.end;
  if (cursor.unread.size() > 0) {
    make_ready(index);
  } else {
    empty_.push_back(index);
  }
  listener.on_events(events, cursor.side);
  return events.size();
}

void Merge::report_silence(InputListener& listener, Duration length) {
  if (starved_.empty()) return;
  if (starved_.size() + ended_ < cursors_.size()) {
    // Some cursors are busy. Silence then matters only if the starved ones are partitions of their
    // own.
    if (std::ranges::none_of(cursors_, [](const auto& any) { return any && any->partition; }))
      return;
    std::vector<bool> is_starved(cursors_.size());
    for (const size_t index : starved_) is_starved[index] = true;
    for (size_t index = 0; index < cursors_.size(); ++index) {
      if (is_starved[index] || has_ended_[index]) continue;
      if (const auto& partition = cursors_[index]->partition)
        listener.on_partition_busy(*partition);
    }
  }
  listener.on_silence(length);
}

bool Merge::save_positions() {
  return std::ranges::all_of(cursors_,
                             [](const auto& cursor) { return !cursor || cursor->save_position(); });
}

int64_t Merge::bytes_read() const {
  int64_t bytes = 0;
  for (const auto& cursor : cursors_) bytes += cursor ? cursor->bytes_read() : 0;
  return bytes;
}

}  // namespace wmark
