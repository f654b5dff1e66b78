#include "engine/windows/restatements.hpp"

#include <algorithm>

#include "core/overflow.hpp"

namespace wmark {
namespace {

constexpr size_t kMostSpares = 64;
constexpr size_t kLargestSpare = 64 << 10;

}  // namespace

Restatements::Restatements(OperatorContext& context, const Windowing& windowing,
                           const CellLayout& layout)
    : context_(context),
      windowing_(windowing),
      layout_(layout),
      never_sealed_(layout.empty().begin(), layout.empty().end()),
      before_(layout.value_count()) {
  never_sealed_.emplace_back();
}

void Restatements::keep(Window window, StateTable& assembled) {
  // The keys are shared, unless too many of them had no events.
  const bool is_dense = CellLayout::is_dense(assembled);
  StateTable kept = is_dense ? StateTable::succeeding(assembled, never_sealed_)
                             : StateTable(never_sealed_.size());
  for (StateTable::Index row = 0; row < assembled.size(); ++row) {
    const ConstCells cells = assembled.read(row);
    if (!CellLayout::has_events(cells)) continue;
    Decimal* into =
        kept.change(is_dense ? row : kept.find_or_add(assembled.key(row), never_sealed_)).data();
    for (const Decimal cell : cells) *into++ = cell;
  }
  context_.sealed.adopt({TableId::Kind::window, window.end}, std::move(kept));
}

Cells Restatements::correct(Time window_end, const Key& group) {
  const TableId id{TableId::Kind::corrected, window_end};
  StateTable* gathered = context_.open.find(id);
  if (gathered == nullptr) gathered = &context_.open.add(id, empty_table());
  return gathered->change(gathered->find_or_add(group, layout_.empty()));
}

void Restatements::add_present_cells(Window window, const Key& group, Cells cells) {
  layout_.merge_group(cells, context_.open.find({TableId::Kind::corrected, window.end}), group);
  const ConstCells sealed =
      context_.sealed.read({TableId::Kind::window, window.end}, group, never_sealed_.size());
  if (!sealed.empty()) layout_.merge(cells, sealed);
}

StateTable Restatements::empty_table() {
  if (spare_.empty()) return StateTable(layout_.width());
  StateTable table = std::move(spare_.back());
  spare_.pop_back();
  table.clear();
  return table;
}

void Restatements::overwrite(Window window, const Key& group, ConstCells cells, int64_t revision) {
  const Cells kept =
      context_.sealed.overwrite({TableId::Kind::window, window.end}, group, never_sealed_);
  std::ranges::copy(cells.first(layout_.width()), kept.begin());
  kept.back() = Decimal::whole(revision);
}

bool Restatements::has_unpublished() {
  return static_cast<bool>(context_.open.first(TableId::Kind::corrected));
}

void Restatements::publish(int phase) {
  while (const auto first = context_.open.first(TableId::Kind::corrected)) {
    StateTable gathered = context_.open.take(first.id);
    const Window window = windowing_.ending_at(first.id.time);
    context_.order = {phase, window.end};
    if (const StateTable* sealed = context_.sealed.peek({TableId::Kind::window, window.end});
        sealed != nullptr && gathered.fits_cache()) {
      for (size_t at = 0; at < gathered.size(); at += KeyTable::kAhead)
        sealed->look_ahead(gathered.keys()->all(), at);
    }
    const size_t count = layout_.value_count();
    const auto correct_group = [&](StateTable::Index index, Decimal* numbers) {
      const Cells cells = sealed_cells(window.end, gathered.key(index));
      layout_.values_of(cells, before_);
      layout_.merge(cells, gathered.read(index));
      cells.back() += Decimal::whole(1);
      layout_.values_of(cells, {numbers, count});
      layout_.delta_of(before_, {numbers, count}, {numbers + count, count});
      return cells.back().whole_part();
    };
    const Row like{RowKind::correction, window, {}, 0, Cause::late, before_, before_};
    summing(
        [&] {
          context_.publish_each(
              like, gathered, [](StateTable::Index) { return true; }, correct_group);
        },
        [&] { return "late events for " + windowing_.describe(window); });
    if (spare_.size() < kMostSpares && gathered.bytes() <= kLargestSpare)
      spare_.push_back(std::move(gathered));
  }
}

}  // namespace wmark
