#include "engine/windows/restatements.hpp"

#include <algorithm>

namespace wmark {

Restatements::Restatements(OperatorContext& context, const Windowing& windowing,
                           const CellLayout& layout)
    : context_(context),
      windowing_(windowing),
      layout_(layout),
      never_sealed_(layout.empty().begin(), layout.empty().end()),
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
  const Cells cells = sealed_cells(window.end, group);
  layout_.values_of(cells, values_);
  context_.open.get({TableId::Kind::corrected, window.end}, values_.size())
      .find_or_add(group, values_);
  return cells;
}

void Restatements::miss(Window window, const Batch& batch, size_t row) {
  StateTable& missed = context_.open.get({TableId::Kind::missed, window.end}, layout_.width());
  layout_.add(missed.change(missed.find_or_add(batch.keys[0][row], layout_.empty())), batch, row);
}

void Restatements::overwrite(Window window, const Key& group, ConstCells cells, int64_t revision) {
  const Cells kept = sealed_cells(window.end, group);
  std::ranges::copy(cells.first(layout_.width()), kept.begin());
  kept.back() = Decimal::whole(revision);
}

bool Restatements::has_unpublished() {
  return context_.open.first(TableId::Kind::corrected) ||
         context_.open.first(TableId::Kind::missed);
}

void Restatements::publish() {
  const auto publish_all = [&](TableId::Kind kind, const auto& complete) {
    while (const auto first = context_.open.first(kind)) {
      StateTable gathered = context_.open.take(first.id);
      Row row{.window = windowing_.ending_at(first.id.time), .cause = Cause::late, .delta = delta_};
      for (const StateTable::Index index : gathered.in_key_order()) {
        row.group = gathered.key(index).text();
        complete(row, gathered.key(index), gathered.read(index));
        context_.publish(row);
      }
    }
  };
  publish_all(TableId::Kind::corrected, [&](Row& row, const Key& group, ConstCells before) {
    const Cells cells = sealed_cells(row.window.end, group);
    cells.back() += Decimal::whole(1);
    layout_.values_of(cells, values_);
    layout_.delta_of(before, values_, delta_);
    row.kind = RowKind::correction;
    row.revision = cells.back().whole_part();
    row.values = values_;
  });
  publish_all(TableId::Kind::missed, [&](Row& row, const Key& /*group*/, ConstCells cells) {
    layout_.missed_delta_of(cells, delta_);
    row.kind = RowKind::missed;
  });
}

}  // namespace wmark
