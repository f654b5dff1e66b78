#pragma once

#include <algorithm>
#include <vector>

#include "core/batch.hpp"
#include "engine/state/state_table.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// How a group's events are kept as a row of cells, and how the cells give its values.
class CellLayout {
 public:
  static constexpr size_t kEvents = 0;
  static constexpr size_t kAmount = 1;

  struct Slot {
    Aggregate::Kind kind = Aggregate::Kind::sum;
    size_t cell = 0;    // An average has two: the sum, and the count.
    size_t column = 0;  // Among a batch's numbers, or for distinct, its keys.
    bool has_delta = false;
  };

  explicit CellLayout(const JobShape& shape);

  [[nodiscard]] size_t width() const { return empty_.size(); }
  [[nodiscard]] size_t value_count() const { return 2 + slots_.size(); }
  [[nodiscard]] ConstCells empty() const { return empty_; }
  [[nodiscard]] const std::vector<Slot>& distincts() const { return distincts_; }
  [[nodiscard]] const std::vector<Slot>& extremes() const { return extremes_; }

  [[nodiscard]] static bool has_events(ConstCells cells) { return cells[kEvents] != Decimal(); }
  [[nodiscard]] static size_t rows_with_events(const StateTable& table);
  // True if at least 3/4 of the rows have events, which makes the keys worth sharing.
  [[nodiscard]] static bool is_dense(const StateTable& table) {
    return rows_with_events(table) * 4 >= size_t{table.size()} * 3;
  }
  // A slice's row can have no events, and yet move a distinct value from one window to another.
  [[nodiscard]] bool is_empty(ConstCells cells) const {
    return !has_events(cells) && std::ranges::equal(cells, empty_);
  }

  // Leaves the distinct counts alone, since only the caller knows whether a value is new.
  [[gnu::always_inline]] void add(Cells cells, const Batch& batch, size_t row) const {
    add_amount(cells.data(), batch.numbers[0][row]);
    if (has_other_numbers()) add_aggregates(cells, batch, row);
  }
  // The fast path: equivalent to `add` unless `has_other_numbers()`.
  [[gnu::always_inline]] static void add_amount(Decimal* cells, Decimal amount) {
    // A count cannot overflow, so skip the check.
    cells[kEvents] = Decimal::from_units(cells[kEvents].units() + Decimal::kUnitsPerOne);
    cells[kAmount] += amount.or_zero();
  }
  [[nodiscard]] bool has_other_numbers() const { return has_other_numbers_; }

  [[gnu::always_inline]] void merge(Cells cells, ConstCells other) const {
    cells[kEvents] += other[kEvents];
    cells[kAmount] += other[kAmount];
    if (!slots_.empty()) merge_aggregates(cells, other);
  }
  // Does nothing if there is no table, or it lacks the group.
  void merge_group(Cells cells, const StateTable* table, const Key& group) const;
  // Leaves minimums and maximums alone.
  void subtract(Cells cells, ConstCells other) const;

  [[gnu::always_inline]] void values_of(ConstCells cells, std::span<Decimal> values) const {
    values[kEvents] = cells[kEvents];
    values[kAmount] = cells[kAmount];
    if (!slots_.empty()) aggregates_of(cells, values.data() + 2);
  }
  [[gnu::always_inline]] void delta_of(ConstCells before, ConstCells after,
                                       std::span<Decimal> delta) const {
    for (size_t value = 0; value < delta.size(); ++value) {
      const bool has_delta = value < 2 || slots_[value - 2].has_delta;
      delta[value] = has_delta ? after[value] - before[value] : Decimal::null();
    }
  }
  // The delta for missed events. Among the aggregates only sums get one: for example, it is unknown
  // whether a distinct value was new.
  void missed_delta_of(ConstCells cells, std::span<Decimal> delta) const;

  // Whether `value` should replace `held` as the slot's minimum or maximum.
  [[nodiscard]] static bool beats(const Slot& slot, Decimal value, Decimal held) {
    if (value.is_null() || held.is_null()) return !value.is_null();
    return slot.kind == Aggregate::Kind::min ? value < held : value > held;
  }

 private:
  void add_aggregates(Cells cells, const Batch& batch, size_t row) const;
  void merge_aggregates(Cells cells, ConstCells other) const;
  void aggregates_of(ConstCells cells, Decimal* value) const;

  bool has_other_numbers_ = false;
  std::vector<Slot> slots_;
  std::vector<Slot> distincts_;
  std::vector<Slot> extremes_;
  std::vector<size_t> additive_cells_{kEvents, kAmount};
  std::vector<Decimal> empty_{Decimal(), Decimal()};
};

}  // namespace wmark
