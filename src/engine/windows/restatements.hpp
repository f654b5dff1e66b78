#pragma once

#include <vector>

#include "engine/cell_layout.hpp"
#include "engine/operator.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// Keeps the cells of sealed windows and accumulates late events. `publish` merges the two, and
// emits one correction per window and group.
class Restatements {
 public:
  Restatements(OperatorContext& context, const Windowing& windowing, const CellLayout& layout);

  // Keeps the rows of a window that has just sealed.
  void keep(Window window, StateTable& assembled);

  // Returns the cells of the group's pending correction. The caller adds the late event to them.
  [[nodiscard]] Cells correct(Time window_end, const Key& group);

  // Adds the group's cells, as they would be after the next correction, to `cells`.
  void add_present_cells(Window window, const Key& group, Cells cells);

  // Sets a group's cells and revision outright, as a backfill does.
  void overwrite(Window window, const Key& group, ConstCells cells, int64_t revision);

  [[nodiscard]] bool has_unpublished();
  void publish(int phase);  // `phase` goes into the rows' RowOrder.

 private:
  [[nodiscard]] StateTable empty_table();
  [[nodiscard]] Cells sealed_cells(Time window_end, const Key& group) {
    return context_.sealed.change({TableId::Kind::window, window_end}, group, never_sealed_);
  }

  OperatorContext& context_;
  const Windowing& windowing_;
  const CellLayout& layout_;
  std::vector<StateTable> spare_;  // Reused: creating a table costs more than adding a few events.
  std::vector<Decimal> never_sealed_;  // Empty cells, and then the revision.
  std::vector<Decimal> before_;
};

}  // namespace wmark
