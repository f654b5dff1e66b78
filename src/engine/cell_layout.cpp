#include "engine/cell_layout.hpp"

namespace wmark {

CellLayout::CellLayout(const JobShape& shape) {
  using enum Aggregate::Kind;
  size_t numbers = 1;
  size_t keys = 1;
  for (const Aggregate& aggregate : shape.aggregates) {
    Slot& slot = slots_.emplace_back(Slot{aggregate.kind, width()});
    slot.has_delta = aggregate.has_delta();
    has_other_numbers_ |= slot.kind != distinct;
    if (slot.kind == distinct) {
      slot.column = keys++;
      distincts_.push_back(slot);
    } else if (aggregate.field != shape.amount) {
      slot.column = numbers++;
    }
    if (slot.kind == min || slot.kind == max) {
      extremes_.push_back(slot);
      empty_.push_back(Decimal::null());
      continue;
    }
    for (int cell = 0; cell < (slot.kind == avg ? 2 : 1); ++cell) {
      additive_cells_.push_back(width());
      empty_.emplace_back();
    }
  }
}

size_t CellLayout::rows_with_events(const StateTable& table) {
  size_t rows = 0;
  for (StateTable::Index row = 0; row < table.size(); ++row)
    rows += has_events(table.read(row)) ? 1 : 0;
  return rows;
}

void CellLayout::add_aggregates(Cells cells, const Batch& batch, size_t row) const {
  using enum Aggregate::Kind;
  for (const Slot& slot : slots_) {
    if (slot.kind == distinct) continue;
    const Decimal value = batch.numbers[slot.column][row];
    if (value.is_null()) continue;
    if (slot.kind == sum || slot.kind == avg) {
      cells[slot.cell] += value;
      if (slot.kind == avg) cells[slot.cell + 1] += Decimal::whole(1);
    } else if (beats(slot, value, cells[slot.cell])) {
      cells[slot.cell] = value;
    }
  }
}

void CellLayout::merge_aggregates(Cells cells, ConstCells other) const {
  for (const size_t cell : std::span(additive_cells_).subspan(2)) cells[cell] += other[cell];
  for (const Slot& slot : extremes_) {
    if (beats(slot, other[slot.cell], cells[slot.cell])) cells[slot.cell] = other[slot.cell];
  }
}

void CellLayout::merge_group(Cells cells, const StateTable* table, const Key& group) const {
  const StateTable::Index row = table != nullptr ? table->find(group) : StateTable::kAbsent;
  if (row != StateTable::kAbsent) merge(cells, table->read(row));
}

void CellLayout::subtract(Cells cells, ConstCells other) const {
  for (const size_t cell : additive_cells_) cells[cell] -= other[cell];
}

void CellLayout::aggregates_of(ConstCells cells, Decimal* value) const {
  for (const Slot& slot : slots_) {
    *value = cells[slot.cell];
    if (slot.kind == Aggregate::Kind::avg) {
      const int64_t count = cells[slot.cell + 1].whole_part();
      *value = count == 0 ? Decimal::null() : value->divided_by(count);
    }
    ++value;
  }
}

void CellLayout::missed_delta_of(ConstCells cells, std::span<Decimal> delta) const {
  values_of(cells, delta);
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot].kind != Aggregate::Kind::sum) delta[slot + 2] = Decimal::null();
  }
}

}  // namespace wmark
