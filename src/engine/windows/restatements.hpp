#pragma once

#include <vector>

#include "engine/cell_layout.hpp"
#include "engine/operator.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// Keeps sealed windows' cells, and gathers late events until they are added to those and published,
// in one correction for each window and group.
class Restatements {
 public:
  Restatements(OperatorContext& context, const Windowing& windowing, const CellLayout& layout);

  // Keeps the rows of a window that has just sealed.
  void keep(Window window, StateTable& assembled);

  // Returns the cells that gather the group's late events, for the caller to add one to.
  [[nodiscard]] Cells correct(Time window_end, const Key& group);

  // Adds the group's cells, as they would be after the next correction, to `cells`.
  void add_present_cells(Window window, const Key& group, Cells cells);

  // Sets a group's cells and revision outright, as a backfill does.
  void overwrite(Window window, const Key& group, ConstCells cells, int64_t revision);

  [[nodiscard]] bool has_unpublished();
  void publish(int phase);  // That of their RowOrder.

 private:
  [[nodiscard]] StateTable empty_table();
  [[nodiscard]] Cells sealed_cells(Time window_end, const Key& group) {
    return context_.sealed.change({TableId::Kind::window, window_end}, group, never_sealed_);
  }

  OperatorContext& context_;
  const Windowing& windowing_;
  const CellLayout& layout_;
  std::vector<StateTable> spare_;  // Making a table costs more than gathering a few events in it.
  std::vector<Decimal> never_sealed_;  // Empty cells, and then the revision.
  std::vector<Decimal> before_;
};

}  // namespace wmark
