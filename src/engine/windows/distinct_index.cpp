#include "engine/windows/distinct_index.hpp"

#include <algorithm>

namespace wmark {
namespace {

// A range is packed into one cell as offsets from the period's bounds, which serialize compactly.
constexpr Decimal kNeverSeen = Decimal::null();

Decimal pack(EndRange range, Window period) {
  return Decimal::from_units(Int128{range.last - period.end} * (Int128{1} << 64) +
                             (range.first - period.start));
}

EndRange unpack(Decimal cell, Window period) {
  if (cell == kNeverSeen) return {};
  return {period.start + static_cast<Time>(cell.units()),
          period.end + static_cast<Time>(cell.units() >> 64)};
}

EndRange joined(EndRange known, EndRange added) {
  return known.empty()
             ? added
             : EndRange{std::min(known.first, added.first), std::max(known.last, added.last)};
}

}  // namespace

EndRange DistinctIndex::record(const Event& event, size_t distinct) {
  const std::vector<Key>& values = event.batch.keys[layout_.distincts()[distinct].column];
  const Key& value = values[event.row];
  if (value.ends_in_null()) return {};
  const Recent& recent = recent_[distinct];
  if (recent.table != nullptr && !recent.table->fits_cache())
    recent.table->look_ahead(values, event.row);
  const Time time = event.batch.event_time[event.row];

  EndRange fresh = event.windows;
  // No range of windows lies strictly inside another, so `known` trims only one end of `fresh`.
  const auto exclude = [&](EndRange known) {
    if (known.empty()) return;
    if (known.first <= event.windows.first) {
      fresh.first = std::max(fresh.first, known.last + 1);
    } else {
      fresh.last = std::min(fresh.last, known.first - 1);
    }
  };
  const Window period = recent.period.holds(time) ? recent.period : windowing_.period_of(time);
  exclude(widen(event, distinct, value, period));
  if (windowing_.is_hopping() && !fresh.empty()) {
    exclude(look_up(event, distinct, value, windowing_.period_of(period.start - 1)));
    exclude(look_up(event, distinct, value, windowing_.period_of(period.end)));
  }
  return fresh;
}

std::span<const uint32_t> DistinctIndex::unseen_among(const Events& events,
                                                      std::span<const uint32_t> rows,
                                                      EndRange windows, size_t distinct) {
  const auto [period, table] = recent_[distinct];
  const Batch& batch = *events.batch;
  // Hops may reach into two periods; other windows lie within one.
  if (windowing_.is_hopping() || !period.holds(batch.event_time[events.begin + rows[0]]))
    return rows;
  const auto values = std::span(batch.keys[layout_.distincts()[distinct].column])
                          .subspan(events.begin, events.size());
  table->guess_rows(values, guesses_);
  unseen_.resize(rows.size());
  size_t count = 0;
  for (const uint32_t row : rows) {
    const EndRange known = unpack(table->read(guesses_[row])[0], period);
    const bool is_known = table->key(guesses_[row]) == values[row];
    unseen_[count] = row;
    count += is_known && known.first <= windows.first ? 0 : 1;
  }
  return std::span(unseen_).first(count);
}

bool DistinctIndex::is_open(const TableId& id, const Event& event) const {
  return event.generation == 0 && (!context_.watermark.has_sealed(id.time) ||
                                   !context_.watermark.has_sealed(last_end_in(id.time)));
}

EndRange DistinctIndex::widen(const Event& event, size_t distinct, const Key& value,
                              Window period) {
  Recent& recent = recent_[distinct];
  StateTable* table = event.generation == 0 && period == recent.period ? recent.table : nullptr;
  if (table == nullptr) {
    const TableId id{TableId::Kind::distinct_index, period.end,
                     distinct_index_detail(distinct, event.generation)};
    if (!is_open(id, event)) {
      Decimal& cell = context_.sealed.change(id, value, {&kNeverSeen, 1})[0];
      const EndRange known = unpack(cell, period);
      cell = pack(joined(known, event.windows), period);
      return known;
    }
    table = &context_.open.get(id, 1);
    recent = {period, table};
  }
  const StateTable::Index row = table->find_or_add(value, {&kNeverSeen, 1});
  const EndRange known = unpack(table->read(row)[0], period);
  if (!known.holds(event.windows.first) || !known.holds(event.windows.last)) {
    table->change(row)[0] = pack(joined(known, event.windows), period);
  }
  return known;
}

EndRange DistinctIndex::look_up(const Event& event, size_t distinct, const Key& value,
                                Window period) {
  const TableId id{TableId::Kind::distinct_index, period.end,
                   distinct_index_detail(distinct, event.generation)};
  if (!is_open(id, event)) {
    const ConstCells cells = event.corrects ? context_.sealed.read(id, value, 1) : ConstCells();
    return cells.empty() ? EndRange{} : unpack(cells[0], period);
  }
  const StateTable* table = context_.open.find(id);
  const StateTable::Index row = table != nullptr ? table->find(value) : StateTable::kAbsent;
  return row == StateTable::kAbsent ? EndRange{} : unpack(table->read(row)[0], period);
}

Time DistinctIndex::next_retirement() {
  const auto oldest = context_.open.first(TableId::Kind::distinct_index);
  return oldest ? std::max(oldest.id.time, last_end_in(oldest.id.time)) : kNever;
}

void DistinctIndex::retire_periods() {
  while (next_retirement() != kNever && context_.watermark.has_sealed(next_retirement())) {
    const TableId id = context_.open.first(TableId::Kind::distinct_index).id;
    std::ranges::fill(recent_, Recent{});
    StateTable table = context_.open.take(id);
    const Time first_end = windowing_.first_after(windowing_.period_of(id.time - 1).start).end;
    if (context_.rules.applies(Policy::update, first_end, last_end_in(id.time))) {
      context_.sealed.adopt(id, std::move(table));
    }
  }
}

}  // namespace wmark
