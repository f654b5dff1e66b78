#include "engine/operator_kind.hpp"

#include "engine/cell_layout.hpp"
#include "engine/joins/join_kind.hpp"
#include "engine/sessions/session_kind.hpp"
#include "engine/shards/key_groups.hpp"
#include "engine/windows/window_kind.hpp"

namespace wmark {

std::unique_ptr<OperatorKind> OperatorKind::of(const JobShape& shape) {
  if (shape.join) return make_join_kind(shape);
  return shape.gap > 0 ? make_session_kind(shape) : make_window_kind(shape);
}

size_t OperatorKind::key_columns() const { return 1 + CellLayout(shape_).distincts().size(); }

void OperatorKind::key_groups_of(std::span<const Key> keys, uint8_t* groups) const {
  for (const Key& key : keys) *groups++ = key_group_of(key);
}

OperatorKind::ValueType OperatorKind::type_of_value(size_t value) const {
  const bool is_count =
      value == 0 || (value >= 2 && shape_.aggregates[value - 2].kind == Aggregate::Kind::distinct);
  return is_count ? ValueType::count : ValueType::number;
}

std::optional<Window> OperatorKind::open_range_of(const Row& row) const {
  return row.kind == RowKind::seal ? std::optional(row.window) : std::nullopt;
}

}  // namespace wmark
