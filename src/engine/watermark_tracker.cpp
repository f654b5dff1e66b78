#include "engine/watermark_tracker.hpp"

#include <algorithm>

#include "core/sides.hpp"

namespace wmark {

WatermarkTracker::Observed WatermarkTracker::observe_plain(const Events& events, Time now,
                                                           Time until, Watermark* before) {
  // Stop at a far-future event even if it may advance the watermark: the sequencer must report it.
  const Duration most_lead = std::min(spec_.max_future.value_or(kNever), kDefaultMaxFuture);
  const Time* const times = &events.batch->event_time[events.begin];
  const Time* const arrivals = &events.batch->ingest_time[events.begin];
  const Duration lateness = spec_.lateness;
  Time newest = newest_;
  Watermark watermark = watermark_;
  Observed seen;
  for (const size_t size = events.size(); seen.events < size && !watermark.has_sealed(until);
       ++seen.events) {
    const Time time = times[seen.events];
    if (lead_of(time, arrivals[seen.events], now) > most_lead) break;
    before[seen.events] = watermark;
    seen.out_of_order += time < newest ? 1 : 0;
    seen.advances += time > newest ? 1 : 0;
    newest = std::max(newest, time);
    watermark.time = std::max(watermark.time, time - lateness);
  }
  if (seen.events > 0) last_heard_ = clock_;
  raise_for(newest_ = newest);
  return seen;
}

void WatermarkTracker::follow_slowest() {
  const Partition* holder = partitions_.slowest();
  const Time before = watermark_.time;
  raise_for(holder != nullptr ? holder->newest : newest_);
  if (watermark_.time == before || !partitions_.has_idle()) return;
  const Time idle = partitions_.slowest_idle();
  report_silence_since(idle == kNoTime ? before : std::max(before, idle - spec_.lateness));
}

void WatermarkTracker::report_silence_since(Time from) {
  if (silence_listener_ && from < watermark_.time) silence_listener_(from, watermark_.time);
}

void WatermarkTracker::hear_side(const Batch& batch, size_t row, size_t side, Time time) {
  const auto column = spec_.side_partition_columns[side];
  if (!column) {
    auto& id = side_partitions_[side];
    if (!id) id = partitions_.find_or_add(Key(kSideNames[side]), clock_);
    hear(*id, time);
    return;
  }
  hear(Key(partition_of_side(side, batch.keys[*column][row].text())), time);
}

void WatermarkTracker::expect(const std::string& partition) {
  const Key name(partition);
  const Partitions::Id id = partitions_.find_or_add(name, clock_);
  if (partitions()[id].state == Partition::State::finished) hear(name, kNoTime);
}

void WatermarkTracker::set_lateness(Duration lateness) {
  spec_.lateness = lateness;
  follow_slowest();
}

void WatermarkTracker::finish(const std::string& partition) {
  partitions_.set_finished(partitions_.find_or_add(Key(partition), clock_));
  follow_slowest();
}

void WatermarkTracker::keep_awake(const std::string& partition) {
  const Key name(partition);
  const Partitions::Id id = partitions_.find_or_add(name, clock_);
  if (partitions()[id].state != Partition::State::finished) hear(name, kNoTime);
}

void WatermarkTracker::end_file() {
  if (progress_in_file_ != kNoTime) raise_to(progress_in_file_ - spec_.lateness);
}

void WatermarkTracker::start_clock(Time now) {
  clock_ = last_heard_ = now;
  partitions_.restart_silence(now);
}

bool WatermarkTracker::pass_time(Time now, Time goal) {
  now = std::max(now, clock_);
  if (!spec_.idle_timeout) {
    clock_ = now;
    return true;
  }
  const Duration timeout = *spec_.idle_timeout;
  const Partition* silent = partitions_.longest_silent();
  while (silent != nullptr && silent->last_heard + timeout <= now) {
    clock_ = std::max(clock_, silent->last_heard + timeout);
    // Partitions that time out at the same moment go idle together.
    for (; silent != nullptr && silent->last_heard + timeout <= clock_;
         silent = partitions_.longest_silent()) {
      partitions_.set_idle(partitions_.id_of(*silent));
    }
    follow_slowest();
    if (watermark_.has_sealed(goal)) return false;
  }

  const Time all_idle_at = last_heard_ + timeout;
  if (silent != nullptr || now < all_idle_at || newest_ == kNoTime) {
    clock_ = now;
    return true;
  }
  // All partitions are idle, so the watermark advances at the clock's rate.
  const Time base = newest_ - spec_.lateness;
  const Time goal_reached_at =
      goal == kNever ? kNever : all_idle_at + (std::max(goal, base) - base);
  clock_ = std::clamp(goal_reached_at, clock_, now);
  const Time before = watermark_.time;
  raise_to(base + (clock_ - all_idle_at));
  report_silence_since(before);
  return goal_reached_at > now;
}

void WatermarkTracker::save(SerialWriter& out) const {
  for (const Time time : {watermark_.time, newest_, progress_in_file_, clock_, last_heard_}) {
    out.integer(time);
  }
  out.integer(std::ssize(partitions()));
  for (const Partition& partition : partitions()) {
    out.text(partition.name);
    out.integer(partition.newest);
    out.integer(partition.last_heard);
    out.integer(static_cast<int64_t>(partition.state));
  }
}

void WatermarkTracker::restore(SerialReader& in) {
  for (Time* time : {&watermark_.time, &newest_, &progress_in_file_, &clock_, &last_heard_}) {
    *time = in.integer();
  }
  for (int64_t left = in.integer(); left > 0; --left) {
    partitions_.add({std::string(in.text()), in.integer(), in.integer(),
                     static_cast<Partition::State>(in.integer())});
  }
  partitions_.slowest();  // Pops idle partitions off the heap, as `Partitions::hear` expects.
}

}  // namespace wmark
