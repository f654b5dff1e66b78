#include "engine/windows/window_operator.hpp"

#include <algorithm>

#include "core/overflow.hpp"
#include "engine/deduplicator.hpp"
#include "engine/windows/window_recount.hpp"

namespace wmark {

WindowOperator::WindowOperator(OperatorContext& context, const JobShape& shape)
    : context_(context),
      shape_(shape),
      windowing_(shape.windows),
      layout_(shape),
      restates_all_(shape.restates_steps || !windowing_.is_cumulative()),

      assembler_(windowing_.is_hopping() ? make_sliding_assembler(context.open, layout_)
                                         : make_growing_assembler(context.open, layout_)),
      distinct_index_(context, windowing_, layout_),
      restatements_(context, windowing_, layout_),
      missed_(context, layout_),
      silent_steps_(context.open, windowing_),
      slices_(windowing_),
      values_(layout_.value_count()) {}

[[gnu::always_inline]] inline SliceCache<WindowOperator::OpenSlice>::Entry&
WindowOperator::slice_at(Time time) {
  return slices_.at(time, [](const Windowing::Slice& slice) {
    return OpenSlice{{slice.first.end, slice.last.end}};
  });
}

[[gnu::always_inline]] inline StateTable& WindowOperator::table_of(OpenSlice& slice) {
  if (slice.table == nullptr) [[unlikely]] {
    slice.table = &begin_slice(slice.windows);
  }
  return *slice.table;
}

StateTable& WindowOperator::slice_table(EndRange windows) {
  next_window_end_ = std::min(next_window_end_, windows.first);

  return context_.open.get({TableId::Kind::slice, windows.first, windows.last}, layout_.width());
}

StateTable& WindowOperator::begin_slice(EndRange windows) {
  const TableId id{TableId::Kind::slice, windows.first, windows.last};
  if (context_.open.find(id) == nullptr) {
    if (usual_groups_) {
      context_.open.add(id, StateTable(std::move(usual_groups_), layout_.empty()));
    } else {
      context_.open.get(id, layout_.width()).reserve(std::exchange(expected_groups_, 0));
    }
  }
  return slice_table(windows);
}

// The next slice to begin is likely to be like this one, the last to be completed.
void WindowOperator::learn_from(const StateTable& slice) {
  usual_groups_ = CellLayout::is_dense(slice) ? slice.keys() : nullptr;
  expected_groups_ = usual_groups_ ? 0 : CellLayout::rows_with_events(slice);
  if (usual_groups_) slice.settle_keys();
}

std::span<const uint32_t> WindowOperator::add_usual(const Events& events,
                                                    std::span<const Watermark> watermarks) {
  auto& [span, slice] = slice_at(SelectionVector::usual_time(events));
  rows_.sort(events, watermarks, span, slice.windows.first);
  if (rows_.usual().empty()) return rows_.others();
  StateTable& table = table_of(slice);
  const Batch& batch = *events.batch;
  const auto groups = std::span(batch.keys[0]).subspan(events.begin, events.size());
  const ConstCells fresh = layout_.empty();
  table.find_or_add(groups[rows_.usual()[0]], fresh);
  const size_t first = events.begin;
  const auto add_event = [&](Decimal* cells, size_t row) {
    summing_event(batch, first + row,
                  [&] { layout_.add({cells, fresh.size()}, batch, first + row); });
  };
  if (!table.fits_cache() || groups[0].is_long()) {
    table.guess_rows(groups, guesses_);
    for (const uint32_t row : rows_.usual()) {
      const bool is_guessed = table.key(guesses_[row]) == groups[row];
      add_event(
          table.change(is_guessed ? guesses_[row] : table.find_or_add(groups[row], fresh)).data(),
          row);
    }
  } else if (layout_.has_other_numbers()) {
    table.change_each(groups.data(), rows_.usual(), fresh, hints_, add_event);
  } else {
    const auto add_amount = [&, amounts = &batch.numbers[0][first]](Decimal* cells, size_t row) {
      summing_event(batch, first + row, [&] { CellLayout::add_amount(cells, amounts[row]); });
    };
    table.change_each(groups.data(), rows_.usual(), fresh, hints_, add_amount);
  }
  for (size_t distinct = 0; distinct < layout_.distincts().size(); ++distinct) {
    for (const uint32_t row :
         distinct_index_.unseen_among(events, rows_.usual(), slice.windows, distinct)) {
      count_value(batch, events.begin + row, slice, distinct);
    }
  }
  return rows_.others();
}

[[gnu::always_inline]] inline Verdict WindowOperator::add_one(const Batch& batch, size_t row) {
  OpenSlice& slice = slice_at(batch.event_time[row]).value;
  if (const auto [first, last] = slice.windows; context_.watermark.has_sealed(first)) {
    if (first != last || !has_plain_corrections() ||
        !context_.rules.corrects(last, context_.watermark))
      return add_late(batch, row, slice.windows);
    layout_.add(restatements_.correct(last, batch.keys[0][row]), batch, row);
    has_corrections_ = true;
    return {.is_late = true};
  }
  StateTable& table = table_of(slice);
  if (!table.fits_cache()) table.look_ahead(batch.keys[0], row);
  layout_.add(table.change(table.find_or_add(batch.keys[0][row], layout_.empty())), batch, row);
  for (size_t distinct = 0; distinct < layout_.distincts().size(); ++distinct) {
    count_value(batch, row, slice, distinct);
  }
  return {};
}

void WindowOperator::add(const SequencedEvents& input) {
  constexpr size_t kFewestWorthSelecting = 8;
  const auto add_at = [&](size_t offset) {
    context_.judge(input, offset,
                   [&](const Batch& batch, size_t row) { return add_one(batch, row); });
  };
  const size_t size = input.events.size();
  if (size < kFewestWorthSelecting) {
    for (size_t offset = 0; offset < size; ++offset) add_at(offset);
  } else {
    for (const uint32_t offset : add_usual(input.events, {input.watermarks, size})) add_at(offset);
  }
}

// For an event that is on time, and whose group the slice has.
void WindowOperator::count_value(const Batch& batch, size_t row, const OpenSlice& slice,
                                 size_t distinct) {
  const EndRange fresh = distinct_index_.record({batch, row, slice.windows}, distinct);
  const Key& group = batch.keys[0][row];
  const size_t cell = layout_.distincts()[distinct].cell;
  if (fresh.first == slice.windows.first && fresh.last == slice.windows.last) {
    slice.table->change(slice.table->find(group))[cell] += Decimal::whole(1);
  } else if (!fresh.empty()) {
    add_distinct(group, cell, fresh, slice.windows.last);
  }
}

void WindowOperator::add_distinct(const Key& group, size_t cell, EndRange fresh, Time last_end) {
  const auto count_in = [&](EndRange windows, int64_t change) {
    StateTable& slice = slice_table(windows);
    slice.change(slice.find_or_add(group, layout_.empty()))[cell] += Decimal::whole(change);
  };
  fresh.first = windowing_.first_after(std::max(fresh.first - 1, context_.watermark.time)).end;
  if (fresh.empty()) return;
  if (windowing_.is_hopping()) {
    count_in(fresh, 1);
    return;
  }
  // A cumulative slice counts to the end of its period, so the value moves to an earlier step.
  count_in({fresh.first, last_end}, 1);
  if (fresh.last < last_end) count_in({fresh.last + 1, last_end}, -1);
}

Verdict WindowOperator::add_late(const Batch& batch, size_t row, EndRange windows) {
  const Watermark watermark = context_.watermark;
  const Time last_missed = std::min(windows.last, watermark.time);
  const bool joins_open = !watermark.has_sealed(windows.last);
  const bool may_correct = context_.rules.applies(Policy::update, windows.first, last_missed);
  Verdict verdict{.is_late = true,
                  .is_dropped = !joins_open,
                  .is_set_aside = context_.rules.applies(Policy::side, windows.first, last_missed)};
  const auto for_each_missed = [&](Time from, const auto& visit) {
    for (Time end = from; end <= last_missed;) {
      const Window window = windowing_.ending_at(end);
      visit(window);
      end = end == windows.last ? kNever : windowing_.first_after(end).end;
    }
  };
  if (backfills_.count() > 0) {
    // Hops that reach out of a backfill's range were not recounted, and still lack the event.
    bool is_in_all = !joins_open;
    for_each_missed(windows.first, [&](Window window) {
      is_in_all &= was_backfilled(batch, row, window) == Backfills::Knows::yes;
    });
    if (is_in_all) return {.is_duplicate = true};
  }

  const Key& group = batch.keys[0][row];
  sighted_.clear();
  const auto sight_in = [&](int64_t generation) -> std::span<const EndRange> {
    if (layout_.distincts().empty()) return {};
    return sight({batch, row, windows, generation, may_correct});
  };
  // Unless missed windows are recorded, only those that can be corrected need a visit.
  const bool visits_steps = restates_all_ || context_.records_missed ||
                            silent_steps_.has_any_of(windows.first, last_missed);
  Time from = visits_steps ? windows.first : windows.last;
  if (!may_correct && !context_.records_missed) from = kNever;
  for_each_missed(from, [&](Window window) {
    if (!keeps_cells_of(window) || was_backfilled(batch, row, window) != Backfills::Knows::no) {
      if (context_.records_missed) layout_.add(missed_.cells_for(window, group), batch, row);
      has_corrections_ |= context_.records_missed;
      return;
    }
    const std::span<const EndRange> fresh = sight_in(backfills_.generation_of(window));
    const Cells cells = restatements_.correct(window.end, group);
    layout_.add(cells, batch, row);
    for (size_t distinct = 0; distinct < fresh.size(); ++distinct) {
      if (fresh[distinct].holds(window.end))
        cells[layout_.distincts()[distinct].cell] += Decimal::whole(1);
    }
    verdict.is_dropped = false;
    has_corrections_ = true;
  });
  if (!joins_open) return verdict;

  StateTable& slice = slice_table({windowing_.first_after(watermark.time).end, windows.last});
  layout_.add(slice.change(slice.find_or_add(group, layout_.empty())), batch, row);
  const std::span<const EndRange> fresh = sight_in(0);
  for (size_t distinct = 0; distinct < fresh.size(); ++distinct) {
    if (fresh[distinct].empty()) continue;
    add_distinct(group, layout_.distincts()[distinct].cell, fresh[distinct], windows.last);
  }
  return verdict;
}

const std::vector<EndRange>& WindowOperator::sight(const DistinctIndex::Event& event) {
  for (const auto& [generation, fresh] : sighted_) {
    if (generation == event.generation) return fresh;
  }
  std::vector<EndRange>& fresh =
      sighted_.emplace_back(event.generation, layout_.distincts().size()).second;
  for (size_t distinct = 0; distinct < fresh.size(); ++distinct) {
    fresh[distinct] = distinct_index_.record(event, distinct);
  }
  return fresh;
}

Backfills::Knows WindowOperator::was_backfilled(const Batch& batch, size_t row, Window window) {
  const int64_t generation = backfills_.generation_of(window);
  if (generation == 0) return Backfills::Knows::no;
  const std::optional<size_t> ids = context_.id_column;
  if (!ids || is_null_id(batch.keys[*ids][row])) return Backfills::Knows::unsure;
  const ConstCells counted =
      context_.sealed.read({TableId::Kind::backfilled_ids, generation}, batch.keys[*ids][row], 1);
  if (!counted.empty()) return Backfills::compare(counted[0], batch.event_time[row]);
  return backfills_.at(generation).has_ids ? Backfills::Knows::no : Backfills::Knows::unsure;
}

void WindowOperator::try_sums(const Batch& batch, size_t row) {
  const EndRange windows = slice_at(batch.event_time[row]).value.windows;
  const Key& group = batch.keys[0][row];
  OpenTables& open = context_.open;
  std::vector<Decimal> cells;
  const auto begin_sum = [&] {
    cells.assign(layout_.empty().begin(), layout_.empty().end());
    layout_.add(cells, batch, row);
  };
  if (!context_.watermark.has_sealed(windows.first)) {
    begin_sum();
    layout_.merge_group(cells, open.find({TableId::Kind::slice, windows.first, windows.last}),
                        group);
  }
  for (Time end = windows.first; end <= windows.last; end = windowing_.first_after(end).end) {
    const Window window = windowing_.ending_at(end);
    begin_sum();
    if (!context_.watermark.has_sealed(end)) {
      if (const auto total = open.first(TableId::Kind::total); total && end <= total.id.time)
        layout_.merge_group(cells, total.table, group);
      auto slice = open.first(TableId::Kind::slice);
      for (; slice && slice.id.time <= end; slice = open.after(slice.id)) {
        if (end <= slice.id.detail) layout_.merge_group(cells, slice.table, group);
      }
    } else if (keeps_cells_of(window)) {
      restatements_.add_present_cells(window, group, cells);
    } else {
      layout_.merge_group(cells, open.find({TableId::Kind::missed, end, window.start}), group);
    }
  }
}

void WindowOperator::seal_window(Window window) {
  const auto slice = context_.open.first_from({TableId::Kind::slice, window.end, kNoTime});
  if (slice && slice.id.time == window.end) learn_from(*slice.table);
  StateTable& assembled = assembler_->assemble(window);
  is_fragment(window) ? withhold(window, assembled) : publish_seals(window, assembled);
  if (keeps_cells_of(window)) restatements_.keep(window, assembled);
  plan_next_seal(assembler_->move_on(window, windowing_.first_after(window.end)), window.end);
}

void WindowOperator::seal(bool with_corrections) {
  if (with_corrections) publish_corrections();
  while (next_window_end_ != kNever && context_.watermark.has_sealed(next_window_end_)) {
    const Window window = windowing_.ending_at(next_window_end_);
    context_.order = {seals_phase, window.end};
    summing([&] { seal_window(window); }, [&] { return windowing_.describe(window); });
  }
  distinct_index_.retire_periods();
  if (!has_corrections_) free_past_horizon();
}

void WindowOperator::publish_seals(Window window, StateTable& assembled) {
  context_.publish_each(
      {.window = window, .values = values_}, assembled,
      [&](StateTable::Index index) { return CellLayout::has_events(assembled.read(index)); },
      [&](StateTable::Index index, Decimal* values) {
        layout_.values_of(assembled.read(index), {values, values_.size()});
        return int64_t{0};
      });
}

void WindowOperator::withhold(Window window, const StateTable& assembled) {
  context_.has_withheld = true;
  if (!windowing_.is_period(window)) return;  // Each event is in just one period.
  for (StateTable::Index row = 0; row < assembled.size(); ++row)
    context_.withhold(totals_of(assembled.read(row)));
}

void WindowOperator::note_silence(Time from, Time to) {
  if (!restates_all_ && context_.rules.policy_of(to) == Policy::update) silent_steps_.add(from, to);
}

void WindowOperator::plan_next_seal(bool carries_on, Time sealed_through) {
  const auto slice = context_.open.first_from({TableId::Kind::slice, sealed_through + 1, kNoTime});
  next_window_end_ = slice ? slice.id.time : kNever;
  if (carries_on) next_window_end_ = windowing_.first_after(sealed_through).end;
}

void WindowOperator::free_past_horizon() {
  const Time frozen = context_.rules.frozen_through(context_.watermark);
  if (frozen == kNoTime) return;
  context_.sealed.free_through(TableId::Kind::window, frozen);
  context_.sealed.free_through(TableId::Kind::distinct_index, windowing_.first_after(frozen).start);
}

void WindowOperator::publish_corrections() {
  if (!std::exchange(has_corrections_, false)) return;
  restatements_.publish(corrections_phase);
  missed_.publish(missed_phase);
}

Time WindowOperator::last_seal(Time newest) {
  const auto total = context_.open.first(TableId::Kind::total);
  Time last = total ? total.id.time : kNoTime;
  auto slice = context_.open.first(TableId::Kind::slice);
  for (; slice; slice = context_.open.after(slice.id)) {
    // Its events lie in the first stride of their last hop, or the last stride of their first step.
    const Windowing::Slice span = windowing_.slice_of(
        windowing_.is_hopping() ? windowing_.ending_at(slice.id.detail).start : slice.id.time - 1);
    if (span.from <= newest) last = std::max(last, slice.id.detail);
  }
  return last;
}

int64_t WindowOperator::open_windows(All all) {
  std::vector<EndRange> ranges;
  for (Operator* any : all) {
    auto& shard = dynamic_cast<WindowOperator&>(*any);
    OpenTables& open = shard.context_.open;
    if (const auto total = open.first(TableId::Kind::total))
      ranges.push_back({shard.next_window_end_, total.id.time});
    for (auto slice = open.first(TableId::Kind::slice); slice; slice = open.after(slice.id))
      ranges.push_back({slice.id.time, slice.id.detail});
  }
  std::ranges::sort(ranges, {}, &EndRange::first);
  int64_t count = 0;
  Time counted_through = context_.watermark.time;
  for (const auto& [first, last] : ranges) {
    Time end = windowing_.first_after(std::max(first - 1, counted_through)).end;
    for (; end <= last; end = windowing_.first_after(end).end) ++count;
    counted_through = std::max(counted_through, last);
  }
  return count;
}

void WindowOperator::restore(SerialReader& header) {
  backfills_.restore(header);
  has_corrections_ = restatements_.has_unpublished() || missed_.has_unpublished();
  plan_next_seal(assembler_->resume(context_.watermark), context_.watermark.time);
}

// The next late event would start from the saved cells.
std::vector<std::string> WindowOperator::check(Window window, const LatestRows& latest,
                                               const SavedTable& saved) {
  std::vector<std::string> differing;
  if (!keeps_cells_of(window)) return differing;
  StateTable cells(layout_.width());
  cells.load(saved({TableId::Kind::window, window.end}));
  for (const auto& [group, kept] : latest) {
    const StateTable::Index row = cells.find(Key(group));
    layout_.values_of(row != StateTable::kAbsent ? cells.read(row) : layout_.empty(), values_);
    if (values_ != kept.values()) differing.push_back(group);
  }
  return differing;
}

std::unique_ptr<Recount> WindowOperator::begin_recount(Window range) {
  return std::make_unique<WindowRecount>(*this, range);
}

}  // namespace wmark
