#include "engine/sequencer.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

Sequencer::Sequencer(SequencerSpec spec, SequenceListener& listener)
    : spec_(std::move(spec)),
      listener_(listener),
      tracker_(spec_.watermark),
      is_plain_(tracker_.is_plain() && !spec_.replays && !spec_.dedupe[0]) {
  const auto first_changeable = [this](Watermark at) { return listener_.first_changeable(at); };
  for (size_t side = 0; side < deduplicators_.size(); ++side) {
    if (const auto& dedupe = spec_.dedupe[side])
      deduplicators_[side].emplace(*dedupe, old_ids_, first_changeable, side);
  }
  tracker_.on_move_by_silence(
      [this](Time from, Time to) { listener_.on_move_by_silence(from, to); });
}

void Sequencer::start() {
  if (!spec_.replays) replay_has_begun_ = false;
  for (const std::string& name : spec_.watermark.known_partitions) tracker_.expect(name);
  tracker_.set_lateness(tracker_.spec().lateness);
  follow_watermark();
}

void Sequencer::add(const Events& events, size_t side) {
  const Batch& batch = *events.batch;
  size_t begin = events.begin;
  for (size_t row = begin; row < events.end && !batch.is_backfilled.empty(); ++row) {
    if (batch.is_backfilled[row] == 0) continue;
    add_new({&batch, std::exchange(begin, row + 1), row}, side);
    // A backfill has counted this event, but its id must still be known when a retry comes.
    if (auto& ids = deduplicators_[side]) ids->is_repeat(batch, row, watermark());
  }
  add_new({&batch, begin, events.end}, side);
  old_ids_.make_room();
}

void Sequencer::add_new(const Events& events, size_t side) {
  // `add_plain` stops at an event from the future, and more of those are likely to follow.
  constexpr size_t kEventsAfterFuture = 16;
  for (size_t row = events.begin; row < events.end;) {
    const Events rest{events.batch, row, std::min(events.end, row + kMostEventsPerCall)};
    row = is_plain_ ? add_plain(rest) : add_each(rest, side);
    if (is_plain_ && row == rest.begin)
      row = add_each({events.batch, row, std::min(events.end, row + kEventsAfterFuture)}, side);
  }
}

size_t Sequencer::add_plain(const Events& events) {
  const auto seen = tracker_.observe_plain(events, wall_clock_, stop_, watermarks_.data());
  out_of_order_ += seen.out_of_order;
  advances_ += seen.advances;
  if (seen.events > 0) counters_.future_in_a_row = 0;
  pass_on({events.batch, events.begin, events.begin + seen.events}, 0);
  return events.begin + seen.events;
}

size_t Sequencer::add_each(const Events& events, size_t side) {
  const Batch& batch = *events.batch;
  size_t row = events.begin;
  if (moves_replay(batch.ingest_time[row]))
    replay_to(batch.ingest_time[row], batch.event_time[row]);
  auto& ids = deduplicators_[side];
  bool is_duplicate = false;
  do {
    is_duplicate = ids && ids->is_repeat(batch, row, watermark());
    if (is_duplicate) break;
    watermarks_[row - events.begin] = watermark();
    observe(batch, row++, side);
  } while (row < events.end && !watermark().has_sealed(stop_) &&
           !moves_replay(batch.ingest_time[row]));
  pass_on({&batch, events.begin, row}, side);
  counters_.duplicates += is_duplicate ? 1 : 0;
  return row + (is_duplicate ? 1 : 0);
}

[[gnu::always_inline]] inline void Sequencer::observe(const Batch& batch, size_t row, size_t side) {
  const Time newest = tracker_.newest();
  out_of_order_ += batch.event_time[row] < newest ? 1 : 0;
  if (!tracker_.observe(batch, row, wall_clock_, side)) [[unlikely]] {
    ++counters_.future;
    ++counters_.future_in_a_row;
    return;
  }
  counters_.future_in_a_row = 0;
  if (tracker_.newest() == newest) return;
  ++advances_;
  if (const Duration lead = lead_of(batch, row, wall_clock_); lead > kDefaultMaxFuture)
    listener_.on_leap(batch, row, lead);
}

void Sequencer::pass_on(const Events& events, size_t side) {
  if (events.size() == 0) return;
  counters_.on_time += static_cast<int64_t>(events.size());
  listener_.on_sequenced(events, {watermarks_.data(), events.size()}, side);
  follow_watermark();
}

void Sequencer::replay_to(Time ingest_time, Time event_time) {
  // A backfill's files need not have the ingest times that its job replayed.
  if (ingest_time == kNoTime || !tracker_.trusts_arrival(ingest_time, wall_clock_)) {
    // Rows need some time of publication.
    if (!replay_has_begun_) clock_ = std::min(event_time, wall_clock_);
    return;
  }
  if (!std::exchange(replay_has_begun_, true)) tracker_.start_clock(ingest_time);
  if (const Time second = floor_to(tracker_.clock(), kSecond) + kSecond; second <= ingest_time) {
    pass_time(second);
    listener_.on_second();
  }
  pass_time(ingest_time);
}

// Silence moves the watermark from seal to seal, so that each is published at its own moment.
void Sequencer::pass_time(Time now) {
  if (spec_.replays && spec_.expiry.at < now) pass_time(spec_.expiry.at);
  for (Time goal = stop_;; goal = std::max(stop_, listener_.next_seal())) {
    const bool has_arrived = tracker_.pass_time(now, goal);
    if (spec_.replays) clock_ = tracker_.clock();
    follow_watermark();
    if (has_arrived) break;
  }
  end_temporary_lateness();
}

void Sequencer::pass_silence(Duration length) {
  if (!spec_.replays) pass_time(tracker_.clock() + length);
}

void Sequencer::set_wall_clock(Time now) {
  wall_clock_ = now;
  if (spec_.replays) return;
  clock_ = now;
  end_temporary_lateness();
}

void Sequencer::end_temporary_lateness() {
  if (clock_ < spec_.expiry.at) return;
  const LatenessExpiry expiry = std::exchange(spec_.expiry, {});
  listener_.on_lateness_restored(expiry.lateness_after, expiry.at);
  tracker_.set_lateness(expiry.lateness_after);
  follow_watermark();
}

size_t Sequencer::id_bytes() const {
  size_t bytes = 0;
  for (const auto& ids : deduplicators_) bytes += ids ? ids->bytes() : 0;
  return bytes;
}

void Sequencer::save(SerialWriter& header) const {
  counters_.save(header);
  header.integer(clock_);
  header.integer(replay_has_begun_ ? 1 : 0);
  tracker_.save(header);
}

void Sequencer::restore(SerialReader& header) {
  counters_ = Counters::restored(header);
  clock_ = header.integer();
  replay_has_begun_ = header.integer() != 0;
  tracker_.restore(header);
}

void Sequencer::save_ids(StateChanges& changes) {
  changes.sealed.append(old_ids_.save());
  for (auto& ids : deduplicators_) {
    if (ids) ids->save(changes.open);
  }
}

void Sequencer::restore_ids(const std::vector<SavedRows>& log) {
  for (auto& ids : deduplicators_) {
    if (ids) ids->restore(log);
  }
}

}  // namespace wmark
