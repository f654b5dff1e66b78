#include "engine/windows/restatements.hpp"

#include <algorithm>

namespace wmark {

Restatements::Restatements(OperatorContext& context, const Windowing& windowing,
                           const CellLayout& layout)
    : context_(context),
      windowing_(windowing),
      layout_(layout),
      never_sealed_(layout.empty().begin(), layout.empty().end()),
      before_(layout.value_count()),
      values_(layout.value_count()),
      delta_(layout.value_count()) {
  never_sealed_.emplace_back();
}

void Restatements::keep(Window window, StateTable& assembled) {
  StateTable kept(never_sealed_.size());
  kept.reserve(assembled.size(), true);
  std::vector<Decimal> cells = never_sealed_;
  for (const StateTable::Index row : assembled.in_key_order()) {
    if (assembled.read(row)[CellLayout::kEvents] == Decimal()) continue;
    std::ranges::copy(assembled.read(row), cells.begin());
    kept.append_in_order(assembled.key(row), cells);
  }
  context_.sealed.adopt({TableId::Kind::window, window.end}, std::move(kept));
}

Cells Restatements::correct(Window window, const Key& group) {
  StateTable& gathered = context_.open.get({TableId::Kind::corrected, window.end}, layout_.width());
  return gathered.change(gathered.find_or_add(group, layout_.empty()));
}

void Restatements::overwrite(Window window, const Key& group, ConstCells cells, int64_t revision) {
  const Cells kept = sealed_cells(window.end, group);
  std::ranges::copy(cells.first(layout_.width()), kept.begin());
  kept.back() = Decimal::whole(revision);
}

bool Restatements::has_unpublished() {
  return static_cast<bool>(context_.open.first(TableId::Kind::corrected));
}

void Restatements::publish() {
  while (const auto first = context_.open.first(TableId::Kind::corrected)) {
    StateTable gathered = context_.open.take(first.id);
    const Window window = windowing_.ending_at(first.id.time);
    for (const StateTable::Index index : gathered.in_key_order()) {
      const Cells cells = sealed_cells(window.end, gathered.key(index));
      layout_.values_of(cells, before_);
      layout_.merge(cells, gathered.read(index));
      cells.back() += Decimal::whole(1);
      layout_.values_of(cells, values_);
      layout_.delta_of(before_, values_, delta_);
      context_.publish({RowKind::correction, window, gathered.key(index).text(),
                        cells.back().whole_part(), Cause::late, values_, delta_});
    }
  }
}

}  // namespace wmark
