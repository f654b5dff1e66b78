#include "engine/engine.hpp"

#include "core/overflow.hpp"
#include "engine/joins/join_operator.hpp"
#include "engine/sessions/session_operator.hpp"
#include "engine/windows/window_operator.hpp"

namespace wmark {
namespace {

std::unique_ptr<Operator> make_operator(const EngineSpec& spec, OperatorContext& context) {
  if (spec.shape.join) return std::make_unique<JoinOperator>(context, spec.shape);
  if (spec.shape.gap > 0) return std::make_unique<SessionOperator>(context, spec.shape);
  return std::make_unique<WindowOperator>(context, spec.shape, spec.id_column);
}

}  // namespace

Engine::Engine(const EngineSpec& spec, EngineListener& listener, const SavedState& saved)
    : spec_(spec),
      context_{listener, spec.records_missed, spec.is_saved},
      tracker_(spec.watermark),
      operator_(make_operator(spec, context_)) {
  const auto first_changeable = [this](Watermark watermark) {
    return operator_->first_changeable(watermark);
  };
  for (size_t side = 0; side < deduplicators_.size(); ++side) {
    if (const auto& dedupe = side == 0 ? spec.dedupe : spec.right_dedupe)
      deduplicators_[side].emplace(*dedupe, context_.sealed, first_changeable, side);
  }
  if (!saved.header.empty()) restore(saved);
  if (context_.begins_at == kNoTime && counters_.read() == 0)
    context_.begins_at = spec.begins_at.value_or(kNoTime);
  tracker_.on_move_by_silence([this](Time from, Time to) { operator_->note_silence(from, to); });
}

void Engine::start() {
  context_.rules.change(spec_.policy, spec_.horizon, context_.watermark);
  if (!spec_.replays) replay_has_begun_ = false;
  for (const std::string& name : spec_.watermark.known_partitions) tracker_.expect(name);
  tracker_.set_lateness(tracker_.spec().lateness);
  follow_watermark();
}

void Engine::add(const Events& events, size_t side) {
  context_.side = side;
  const Batch& batch = *events.batch;
  size_t begin = events.begin;
  for (size_t row = begin; row < events.end && !batch.is_backfilled.empty(); ++row) {
    if (batch.is_backfilled[row] == 0) continue;
    add_uncounted({&batch, std::exchange(begin, row + 1), row});
    // Its id must still be known when a retry comes.
    if (auto& ids = deduplicators_[side]) ids->is_repeat(batch, row, context_.watermark);
  }
  add_uncounted({&batch, begin, events.end});
}

void Engine::add_uncounted(const Events& events) {
  constexpr size_t kFewestInRun = 16;
  for (size_t row = events.begin; row < events.end;) {
    const size_t run =
        !spec_.replays && events.end - row >= kFewestInRun
            ? add_run({events.batch, row, std::min(events.end, row + before_.size())})
            : 0;
    row += run;
    // What ended a long run was one event, and what ended a short one may go on.
    const size_t end = std::min(events.end, row + (run >= kFewestInRun ? 1 : kFewestInRun));
    for (; row < end; ++row)
      summing_event(*events.batch, row, [&] { add_one(*events.batch, row); });
  }
}

void Engine::check_sums(const Batch& batch, size_t row) {
  summing_event(batch, row, [&] { operator_->try_sums(batch, row); });
}

bool Engine::would_overflow(const Batch& batch, size_t row) {
  if (!batch.is_backfilled.empty() && batch.is_backfilled[row] != 0) return false;
  try {
    operator_->try_sums(batch, row);
  } catch (const SumOverflow&) {
    return true;
  }
  return false;
}

size_t Engine::add_run(Events events) {
  const Time until = operator_->steady_until();
  if (until == kNoTime) return 0;
  auto& deduplicator = deduplicators_[context_.side];
  const size_t size = tracker_
                          .observe_plain(events, wall_clock_, until, before_.data(),
                                         deduplicator ? &*deduplicator : nullptr)
                          .events;
  if (size == 0) return 0;
  events.end = events.begin + size;
  counters_.future_in_a_row = 0;
  UInt128 units = 0;
  for (const Decimal amount : std::span(events.batch->numbers[0]).subspan(events.begin, size)) {
    units += static_cast<UInt128>(amount.or_zero().units());
  }
  counters_.amount_units += units;

  const std::span<const uint32_t> others = operator_->add_usual(events, {before_.data(), size});
  counters_.on_time += static_cast<int64_t>(size - others.size());
  for (const uint32_t other : others) {
    context_.watermark = before_[other];
    const size_t row = events.begin + other;
    summing_event(*events.batch, row, [&] { judge(*events.batch, row); });
  }
  follow_watermark();
  return size;
}

[[gnu::always_inline]] inline void Engine::add_one(const Batch& batch, size_t row) {
  if (spec_.replays && (batch.ingest_time[row] > tracker_.clock() || !replay_has_begun_)) {
    replay_to(batch.ingest_time[row], batch.event_time[row]);
  }
  auto& deduplicator = deduplicators_[context_.side];
  if (deduplicator && deduplicator->is_repeat(batch, row, context_.watermark)) {
    ++counters_.duplicates;
    return;
  }
  if (!judge(batch, row)) return;
  counters_.amount_units += static_cast<UInt128>(batch.numbers[0][row].or_zero().units());
  if (tracker_.observe(batch, row, wall_clock_, context_.side)) [[likely]] {
    counters_.future_in_a_row = 0;
  } else {
    ++counters_.future;
    ++counters_.future_in_a_row;
  }
  follow_watermark();
}

[[gnu::always_inline]] inline bool Engine::judge(const Batch& batch, size_t row) {
  const Verdict verdict = operator_->add(batch, row);
  if (verdict.is_duplicate) {
    ++counters_.duplicates;
  } else if (verdict.is_late) {
    const Totals event{1, batch.numbers[0][row].or_zero()};
    counters_.late.tally(event);
    if (verdict.is_dropped) counters_.dropped.tally(event);
    context_.listener.on_late_event(batch, row, verdict, context_.watermark);
  } else {
    ++counters_.on_time;
  }
  return !verdict.is_duplicate;
}

void Engine::replay_to(Time ingest_time, Time event_time) {
  if (!tracker_.trusts_arrival(ingest_time, wall_clock_)) {
    // Rows need some time of publication.
    if (!replay_has_begun_) context_.clock = std::min(event_time, wall_clock_);
    return;
  }
  if (!std::exchange(replay_has_begun_, true)) tracker_.start_clock(ingest_time);
  const Time next_second = floor_to(tracker_.clock(), kSecond) + kSecond;
  if (operator_->has_corrections() && next_second <= ingest_time) {
    pass_time(next_second);
    publish_corrections();
  }
  pass_time(ingest_time);
}

void Engine::pass_time(Time now) {
  if (spec_.replays && spec_.expiry.at < now) pass_time(spec_.expiry.at);
  for (bool has_arrived = false; !has_arrived;) {
    has_arrived = tracker_.pass_time(now, operator_->next_seal());
    if (spec_.replays) context_.clock = tracker_.clock();
    follow_watermark();
  }
  end_temporary_lateness();
}

void Engine::set_wall_clock(Time now) {
  wall_clock_ = now;
  if (spec_.replays) return;
  context_.clock = now;
  end_temporary_lateness();
}

void Engine::end_temporary_lateness() {
  if (context_.clock < spec_.expiry.at) return;
  const LatenessExpiry expiry = std::exchange(spec_.expiry, {});
  context_.listener.on_lateness_restored(expiry.lateness_after, expiry.at);
  tracker_.set_lateness(expiry.lateness_after);
  follow_watermark();
}

void Engine::pass_silence(Duration length) {
  if (!spec_.replays) pass_time(tracker_.clock() + length);
}

void Engine::seal_through(Time time) {
  publish_corrections();
  tracker_.raise_to(time);
  follow_watermark();
}

void Engine::seal_everything() { seal_through(operator_->last_seal(kNever)); }

void Engine::seal_all_but_future() {
  // Silence may have taken the watermark past the newest event.
  const Time newest = std::max(tracker_.newest() + 1, context_.watermark.time) - 1;
  seal_through(operator_->last_seal(newest));
  has_left_future_open_ = operator_->open_windows() > 0;
}

std::vector<std::string> Engine::take_notices(bool is_ending) {
  std::vector<std::string> notices;
  if (std::string notice = operator_->take_notice(is_ending); !notice.empty())
    notices.push_back(std::move(notice));
  if (context_.has_withheld && !std::exchange(has_told_withheld_, true)) {
    notices.push_back("the job began at " + spec_.shape.zone().rfc3339(context_.begins_at) +
                      " (--start), so rows that would need earlier events are not published");
  }
  if (std::exchange(has_left_future_open_, false)) {
    notices.emplace_back(
        "--final left open the windows of events from the future, since all before "
        "them would be late from now on; --seal-through T seals them too");
  }
  return notices;
}

size_t Engine::open_bytes() const {
  size_t bytes = context_.open.bytes() + operator_->private_bytes() + tracker_.bytes();
  for (const auto& deduplicator : deduplicators_) bytes += deduplicator ? deduplicator->bytes() : 0;
  return bytes;
}

StateChanges Engine::save() {
  StateChanges changes;
  SerialWriter out(changes.header);
  counters_.save(out);
  out.integer(context_.clock);
  out.integer(replay_has_begun_ ? 1 : 0);
  tracker_.save(out);
  context_.rules.save(out, context_.watermark);
  operator_->save(out);
  out.integer(context_.begins_at);
  out.totals(context_.withheld);
  operator_->save_additions(out);
  changes.open = context_.open.save();
  changes.sealed = context_.sealed.save();
  for (auto& deduplicator : deduplicators_) {
    if (deduplicator) deduplicator->save(changes.open);
  }
  return changes;
}

void Engine::restore(const SavedState& saved) {
  context_.open.restore(saved.open);
  for (auto& deduplicator : deduplicators_) {
    if (deduplicator) deduplicator->restore(saved.open);
  }
  SerialReader in(saved.header);
  counters_ = Counters::restored(in);
  context_.clock = in.integer();
  replay_has_begun_ = in.integer() != 0;
  tracker_.restore(in);
  context_.watermark = tracker_.watermark();
  context_.rules.restore(in);
  operator_->restore(in);
  if (in.done()) return;  // The first version of the header ends here.
  context_.begins_at = in.integer();
  context_.withheld = in.totals();
  operator_->restore_additions(in);
}

}  // namespace wmark
