#pragma once

#include <vector>

#include "engine/cell_layout.hpp"
#include "engine/operator.hpp"

namespace wmark {

// Gathers what sealed windows did not take, one row for each window and group.
class MissedRows {
 public:
  MissedRows(OperatorContext& context, const CellLayout& layout)
      : context_(context), layout_(layout) {}

  // Returns the group's cells, for the caller to add the event to.
  [[nodiscard]] Cells cells_for(Window window, const Key& group) {
    StateTable& missed =
        context_.open.get({TableId::Kind::missed, window.end, window.start}, layout_.width());
    return missed.change(missed.find_or_add(group, layout_.empty()));
  }

  [[nodiscard]] bool has_unpublished() {
    return static_cast<bool>(context_.open.first(TableId::Kind::missed));
  }

  // `phase` is that of their RowOrder.
  void publish(int phase) {
    while (const auto first = context_.open.first(TableId::Kind::missed)) {
      StateTable gathered = context_.open.take(first.id);
      context_.order = {phase, first.id.time, first.id.detail};
      std::vector<Decimal> delta(layout_.value_count());
      gathered.for_each_in_key_order([&](StateTable::Index index) {
        layout_.missed_delta_of(gathered.read(index), delta);
        context_.publish({.kind = RowKind::missed,
                          .window = {first.id.detail, first.id.time},
                          .group = gathered.key(index).text(),
                          .cause = Cause::late,
                          .delta = delta});
      });
    }
  }

 private:
  OperatorContext& context_;
  const CellLayout& layout_;
};

}  // namespace wmark
