#include "engine/engine.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/overflow.hpp"

namespace wmark {

Engine::Engine(const EngineSpec& spec, EngineListener& listener, const SavedState& saved,
               Sharding sharding)
    : spec_(spec),
      listener_(listener),
      kind_(OperatorKind::of(spec_.shape)),
      schedule_(kind_->make_schedule()),
      sequencer_({spec.watermark, spec.replays, spec.expiry, {spec.dedupe, spec.right_dedupe}},
                 *this),
      shards_(*kind_, std::max(kind_->key_columns(), spec.id_column.value_or(0) + 1),
              std::move(sharding), *this) {
  if (!saved.header.empty()) restore(saved);
  if (begins_at_ == kNoTime && records_read() == 0) begins_at_ = spec.begins_at.value_or(kNoTime);
  for (Shard& shard : shards_.each()) {
    OperatorContext& context = shard.context();
    context.records_missed = spec.records_missed;
    context.is_saved = spec.is_saved;
    context.id_column = spec.id_column;
    context.begins_at = begins_at_;
  }
  sequencer_.stop_at(schedule_->next_barrier(watermark()));
}

std::vector<SealedTables*> Engine::sealed_tables() {
  std::vector<SealedTables*> all;
  for (Shard& shard : shards_.each()) all.push_back(&shard.context().sealed);
  if (sequencer_.dedupes()) all.push_back(&sequencer_.old_ids());
  return all;
}

void Engine::use_archive(Archive& archive) {
  for (SealedTables* tables : sealed_tables()) tables->use_archive(archive);
}

void Engine::use_spills(const std::function<std::unique_ptr<Spill>(size_t)>& make) {
  const std::vector<SealedTables*> all = sealed_tables();
  for (SealedTables* tables : all) tables->use_spill(make(all.size()));
}

void Engine::shrink_sealed_to(size_t bytes, int64_t saves_in_flight) {
  const std::vector<SealedTables*> all = sealed_tables();
  for (SealedTables* tables : all) tables->shrink_to(bytes / all.size(), saves_in_flight);
}

void Engine::start() {
  change_rules(spec_.policy);
  sequencer_.start();
}

void Engine::end_events() { change_rules(Policy::drop); }

void Engine::change_rules(Policy policy) {
  rules_.change(policy, spec_.horizon, watermark());
  for (Shard& shard : shards_.each()) shard.context().rules = rules_;
}

void Engine::on_sequenced(const Events& events, std::span<const Watermark> watermarks,
                          size_t side) {
  if (spec_.is_saved) {
    UInt128 units = 0;
    for (const Decimal amount :
         std::span(events.batch->numbers[0]).subspan(events.begin, events.size()))
      units += static_cast<UInt128>(amount.or_zero().units());
    sequencer_.counters().amount_units += units;
  }
  // A join publishes at its events, so those need the clock too.
  if (sequencer_.clock() != clock_sent_ && kind_->lists_events()) send(Barrier::Kind::clock);
  const SequencedEvents input{events, watermarks.data(), side, last_numbers_[side] + 1};
  last_numbers_[side] += static_cast<int64_t>(events.size());
  if (shards_.count() > 1) schedule_->sample(input);
  shards_.add(input);
}

void Engine::on_stop() {
  sequencer_.stop_at(schedule_->next_barrier(watermark()));
  const bool with_corrections =
      schedule_->releases_corrections(watermark(), [this] { return next_seal(); });
  send(with_corrections ? Barrier::Kind::seal_with_corrections : Barrier::Kind::seal);
}

void Engine::send(Barrier::Kind kind, Time silent_from) {
  clock_sent_ = sequencer_.clock();
  shards_.add(Barrier{kind, watermark(), clock_sent_, silent_from});
}

void Engine::on_verdict(const JudgedEvent& event) {
  Counters& counters = sequencer_.counters();
  const Totals one{1, event.amount};
  --counters.on_time;
  if (event.verdict.is_duplicate) {
    ++counters.duplicates;
    counters.amount_units -= static_cast<UInt128>(one.amount.units());
    return;
  }
  counters.late.tally(one);
  if (event.verdict.is_dropped) counters.dropped.tally(one);
  listener_.on_verdict(event);
}

void Engine::check_sums(const Batch& batch, size_t row) {
  Shard& shard = shards_.holding(batch.keys[0][row]);
  shard.context().watermark = watermark();
  summing_event(batch, row, [&] { shard.operation().try_sums(batch, row); });
}

bool Engine::would_overflow(const Batch& batch, size_t row) {
  if (!batch.is_backfilled.empty() && batch.is_backfilled[row] != 0) return false;
  drain();  // An earlier event's overflow is not this one's.
  try {
    check_sums(batch, row);
  } catch (const EventOverflow&) {
    return true;
  }
  return false;
}

Time Engine::next_seal() {
  Time next = kNever;
  for (const Operator* operation : shards_.operators())
    next = std::min(next, operation->next_seal());
  return next;
}

Time Engine::last_seal(Time newest) {
  Time last = kNoTime;
  for (Operator* operation : shards_.operators())
    last = std::max(last, operation->last_seal(newest));
  return last;
}

void Engine::publish_corrections() {
  send(Barrier::Kind::corrections);
  drain();
}

void Engine::seal_through(Time time) {
  send(Barrier::Kind::corrections);
  sequencer_.steer([&](WatermarkTracker& tracker) { tracker.raise_to(time); });
  drain();
}

void Engine::seal_everything() { seal_through(last_seal(kNever)); }

void Engine::seal_all_but_future() {
  // Silence may have taken the watermark past the newest event.
  seal_through(last_seal(std::max(sequencer_.tracker().newest() + 1, watermark().time) - 1));
  has_left_future_open_ = open_windows() > 0;
}

const Counters& Engine::counters() {
  drain();
  return sequencer_.counters();
}

int64_t Engine::open_windows() {
  const Operator::All all = shards_.operators();
  return all[0]->open_windows(all);
}

size_t Engine::open_bytes() {
  size_t bytes = sequencer_.id_bytes() + sequencer_.tracker().bytes();
  for (const Shard& shard : shards_.each()) bytes += shard.open_bytes();
  return bytes;
}

StateBytes Engine::recent_bytes() {
  const StateBytes bytes = shards_.recent_bytes();
  return {bytes.open + sequencer_.id_bytes() + sequencer_.tracker().bytes(),
          bytes.sealed + sequencer_.old_ids().bytes()};
}

Totals Engine::withheld() {
  Totals total;
  for (Shard& shard : shards_.each()) total += shard.context().withheld;
  return total;
}

std::vector<std::string> Engine::take_notices(bool is_ending) {
  std::vector<std::string> notices;
  const Operator::All all = shards_.operators();
  if (std::string notice = all[0]->take_notice(all, is_ending); !notice.empty())
    notices.push_back(std::move(notice));
  const auto has_withheld = [](Shard& shard) { return shard.context().has_withheld; };
  if (std::ranges::any_of(shards_.each(), has_withheld) &&
      !std::exchange(has_told_withheld_, true)) {
    notices.push_back("the job began at " + spec_.shape.zone().rfc3339(begins_at_) +
                      " (--start), so rows that would need earlier events are not published");
  }
  if (std::exchange(has_left_future_open_, false)) {
    notices.emplace_back(
        "--final left open the windows of events from the future, since all before "
        "them would be late from now on; --seal-through T seals them too");
  }
  return notices;
}

Shard& Engine::only_shard() {
  if (shards_.count() != 1) throw std::logic_error("this needs an engine with one shard");
  return shards_.each()[0];
}

std::vector<std::string> Engine::check(Window window, const LatestRows& latest,
                                       const Operator::SavedTable& saved) {
  return only_shard().operation().check(window, latest, saved);
}

std::unique_ptr<Recount> Engine::begin_recount(Window range) {
  return only_shard().operation().begin_recount(range);
}

StateChanges Engine::save() {
  StateChanges changes;
  shards_.save(changes);
  sequencer_.save_ids(changes);

  const Operator::All all = shards_.operators();
  SerialWriter header(changes.header);
  sequencer_.save(header);
  rules_.save(header, watermark());
  all[0]->save(all, header);
  header.integer(begins_at_);
  header.totals(withheld());
  all[0]->save_additions(all, header);
  return changes;
}

void Engine::restore(const SavedState& saved) {
  shards_.restore(saved.open);
  sequencer_.restore_ids(saved.open);

  SerialReader common(saved.header);
  sequencer_.restore(common);
  rules_.restore(common);
  Totals withheld;
  for (Shard& shard : shards_.each()) {
    OperatorContext& context = shard.context();
    context.watermark = watermark();
    context.clock = clock_sent_ = sequencer_.clock();
    context.rules = rules_;
    SerialReader header = common;
    shard.operation().restore(header);
    if (header.done()) continue;  // Format 1 ends here.
    begins_at_ = header.integer();
    withheld = header.totals();
    shard.operation().restore_additions(header);
  }
  Shard& first = shards_.each()[0];
  first.context().withheld = withheld;
  last_numbers_ = {first.operation().last_number(0), first.operation().last_number(1)};
}

}  // namespace wmark
