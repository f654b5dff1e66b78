#include "engine/shards/round.hpp"

#include <algorithm>
#include <limits>

#include "engine/sequencer.hpp"
#include "engine/shards/key_groups.hpp"

namespace wmark {
namespace {

constexpr size_t kMostEventsAtOnce = Sequencer::kMostEventsPerCall;

// Writes `value_at(offset)` for each offset, from `into[first]` on.
template <typename T, typename ValueAt>
[[gnu::always_inline]] inline void gather(std::vector<T>& into, size_t first,
                                          std::span<const uint16_t> offsets, ValueAt value_at) {
  constexpr size_t kSlack = 64;
  if (into.size() < first + offsets.size()) [[unlikely]] {
    into.resize(first + offsets.size() + kSlack);
  }
  T* next = into.data() + first;
  for (const uint16_t offset : offsets) *next++ = value_at(offset);
}

}  // namespace

Round::Round(const OperatorKind& kind, size_t shards, size_t key_columns)
    : kind_(kind),
      key_columns_(key_columns),
      numbers_events_(kind.numbers_events()),
      parts_(shards),
      offsets_(shards * kMostEventsAtOnce),
      offset_ends_(shards) {}

void Round::add(const SequencedEvents& input) {
  const Events& events = input.events;
  const size_t shards = offset_ends_.size();
  std::array<uint8_t, kMostEventsAtOnce> groups;  // NOLINT(*-member-init): written first
  kind_.key_groups_of(std::span(events.batch->keys[0]).subspan(events.begin, events.size()),
                      groups.data());
  for (size_t shard = 0; shard < shards; ++shard)
    offset_ends_[shard] = &offsets_[shard * kMostEventsAtOnce];
  for (size_t offset = 0; offset < events.size(); ++offset)
    *offset_ends_[shard_of(groups[offset], shards)]++ = static_cast<uint16_t>(offset);

  for (size_t shard = 0; shard < shards; ++shard) {
    const std::span<const uint16_t> own(&offsets_[shard * kMostEventsAtOnce], offset_ends_[shard]);
    if (!own.empty()) copy(input, own, parts_[shard].sides[input.side]);
  }
  note_places(events);
}

void Round::copy(const SequencedEvents& input, std::span<const uint16_t> offsets,
                 Inbox& inbox) const {
  const Batch& from = *input.events.batch;
  Batch& to = inbox.batch;
  const auto copy_column = [&, first = input.events.begin](const auto& column, auto& into) {
    gather(into, inbox.size, offsets,
           [values = column.data() + first](size_t at) { return values[at]; });
  };
  copy_column(from.event_time, to.event_time);
  copy_column(from.ingest_time, to.ingest_time);
  to.numbers.resize(from.numbers.size());
  for (size_t column = 0; column < to.numbers.size(); ++column)
    copy_column(from.numbers[column], to.numbers[column]);
  to.keys.resize(key_columns_);
  for (size_t column = 0; column < key_columns_; ++column) {
    const Key* const keys = from.keys[column].data() + input.events.begin;
    gather(to.keys[column], inbox.size, offsets,
           [&](size_t at) { return keys[at].kept_in(to.arena); });
  }
  gather(inbox.watermarks, inbox.size, offsets,
         [all = input.watermarks](size_t at) { return all[at]; });
  gather(inbox.positions, inbox.size, offsets,
         [first = events()](uint32_t at) { return first + at; });
  if (numbers_events_)
    gather(inbox.numbers, inbox.size, offsets, [&](size_t at) { return input.number_of(at); });
  inbox.size += offsets.size();
}

// The batch will be gone when a shard finds one of its events late, or too large.
void Round::note_places(const Events& events) {
  const Batch& batch = *events.batch;
  const bool has_same_source = !origins_.empty() && origins_.back().source == batch.source;
  if (!has_same_source || origins_.back().first_line != batch.first_line) {
    origins_.push_back(
        {this->events(), batch.first_line,
         has_same_source ? origins_.back().source : source_names_.keep(batch.source)});
  }
  uint32_t* line = lines_.extend(events.size());
  for (size_t row = events.begin; row < events.end; ++row) *line++ = batch.records[row].line;
}

const Round::Origin& Round::origin_of(uint32_t position) const {
  return *std::prev(std::ranges::upper_bound(origins_, position, {}, &Origin::position));
}

void Round::work(size_t index, Shard& shard) {
  Part& part = parts_[index];
  ShardOutput& output = part.output;
  output.listen_to(shard.context());
  for (Inbox& inbox : part.sides) {
    // Operators look ahead to the end of these, and must not meet the keys of an earlier round.
    inbox.batch.event_time.resize(inbox.size);
    for (std::vector<Key>& keys : inbox.batch.keys) keys.resize(inbox.size);
  }
  std::array<size_t, 2> next{};
  try {
    for (uint32_t number = 0; const auto& [barrier, position] : barriers_) {
      work_through(position, next, part, shard);
      output.begin_barrier(position, number++);
      shard.meet(barrier);
    }
    work_through(events(), next, part, shard);
  } catch (const EventOverflow& overflow) {
    shard.context().row = overflow.row;
    const uint32_t position = part.sides[shard.context().side].positions[overflow.row];
    const Origin& origin = origin_of(position);
    const std::string place =
        std::string(origin.source) + ":" + std::to_string(origin.first_line + lines_[position]);
    output.fail(std::make_exception_ptr(EventOverflow(place, overflow.row)));
  } catch (...) {
    output.fail(std::current_exception());
  }
  part.bytes = shard.recent_bytes();
}

// Adds the shard's events before position `end`, taking the two sides in the stream's order.
void Round::work_through(uint32_t end, std::array<size_t, 2>& next, Part& part,
                         Shard& shard) const {
  const auto next_position = [&](size_t side) {
    const Inbox& inbox = part.sides[side];
    return next[side] < inbox.size ? inbox.positions[next[side]] : events();
  };
  while (true) {
    const size_t side = next_position(1) < next_position(0) ? 1 : 0;
    if (next_position(side) >= end) return;
    const Inbox& inbox = part.sides[side];
    const uint32_t limit = std::min(end, next_position(1 - side));
    const size_t begin = next[side];
    size_t stop = std::min(inbox.size, begin + kMostEventsAtOnce);
    if (inbox.positions[stop - 1] >= limit) {
      for (stop = begin + 1; inbox.positions[stop] < limit;) ++stop;
    }
    next[side] = stop;
    part.output.begin_events(inbox.positions.data());
    shard.add({.events = {&inbox.batch, begin, stop},
               .watermarks = &inbox.watermarks[begin],
               .side = side,
               .numbers = numbers_events_ ? &inbox.numbers[begin] : nullptr});
  }
}

StateBytes Round::merge(EngineListener& listener) {
  std::vector<ShardOutput*> outputs;
  StateBytes bytes;
  for (Part& part : parts_) {
    outputs.push_back(&part.output);
    bytes.open += part.bytes.open;
    bytes.sealed += part.bytes.sealed;
  }
  size_t origin = 0;
  ShardOutput::merge(
      outputs, merged_, listener, [&](size_t shard, const ShardOutput::Judged& judged) {
        const auto& [amount, watermark, position, row, side, verdict] = judged;
        while (origin + 1 < origins_.size() && origins_[origin + 1].position <= position) ++origin;
        listener.on_verdict({parts_[shard].sides[side].batch, row, side, verdict, watermark, amount,
                             origins_[origin].source,
                             origins_[origin].first_line + lines_[position]});
      });
  clear();
  return bytes;
}

void Round::clear() {
  for (Part& part : parts_) {
    part.output.clear();
    for (Inbox& inbox : part.sides) {
      inbox.size = 0;
      inbox.batch.arena.clear();
    }
  }
  barriers_.clear();
  lines_.truncate(0);
  origins_.clear();
  source_names_.clear();
}

}  // namespace wmark
