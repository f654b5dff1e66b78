#include <absl/container/btree_map.h>

#include <queue>

#include "engine/windows/assembler.hpp"

namespace wmark {
namespace {

// A monotonic queue for a sliding minimum or maximum, from which a slice cannot be subtracted as it
// can from a sum. Keeps each value that will be the extreme once earlier slices have left.
class Successors {
 public:
  void add(const CellLayout::Slot& slot, Decimal value, Time last_end) {
    auto later = values_.lower_bound(last_end);
    if (value.is_null()) return;
    if (later != values_.end() && !CellLayout::beats(slot, value, later->second)) return;
    auto added = values_.insert_or_assign(last_end, value).first;
    while (added != values_.begin() && !CellLayout::beats(slot, std::prev(added)->second, value)) {
      added = values_.erase(std::prev(added));
    }
  }

  Decimal best_for(Time window_end) {
    while (!values_.empty() && values_.begin()->first < window_end) values_.erase(values_.begin());
    return values_.empty() ? Decimal::null() : values_.begin()->second;
  }

 private:
  absl::btree_map<Time, Decimal> values_;  // By the end of the last window that holds each.
};

class SlidingAssembler : public Assembler {
 public:
  SlidingAssembler(OpenTables& tables, const CellLayout& layout)
      : tables_(tables), layout_(layout), running_(layout.width()) {}

  StateTable& assemble(Window window) override {
    enter_slices(window.end, window.end);
    const auto& extremes = layout_.extremes();
    for (size_t index = 0; index < successors_.size(); ++index) {
      const auto row = static_cast<StateTable::Index>(index / extremes.size());
      running_.change(row)[extremes[index % extremes.size()].cell] =
          successors_[index].best_for(window.end);
    }
    return running_;
  }

  bool move_on(Window /*assembled*/, Window next) override {
    for (; !inside_.empty() && inside_.top().first < next.end; inside_.pop()) {
      const StateTable slice =
          tables_.take({TableId::Kind::slice, inside_.top().second, inside_.top().first});
      for (StateTable::Index row = 0; row < slice.size(); ++row) {
        if (layout_.is_empty(slice.read(row))) continue;
        const Cells cells = running_.change(running_.find_or_add(slice.key(row), layout_.empty()));
        live_rows_ -= CellLayout::has_events(cells) ? 1 : 0;
        layout_.subtract(cells, slice.read(row));
        live_rows_ += CellLayout::has_events(cells) ? 1 : 0;
      }
    }
    if (running_.size() > 2 * live_rows_) drop_rows_without_events();
    return !inside_.empty();
  }

  bool resume(Watermark watermark) override {
    enter_slices(kNoTime, watermark.time);
    return !inside_.empty();
  }

  [[nodiscard]] size_t private_bytes() const override {
    return running_.bytes() + successors_.size() * 128;
  }

 private:
  // Adds to `running_` the slices whose first window ends in [from, through].
  void enter_slices(Time from, Time through) {
    auto slice = tables_.first_from({TableId::Kind::slice, from, kNoTime});
    for (; slice && slice.id.time <= through; slice = tables_.after(slice.id)) {
      inside_.emplace(slice.id.detail, slice.id.time);
      for (StateTable::Index row = 0; row < slice.table->size(); ++row) {
        if (layout_.is_empty(slice.table->read(row))) continue;
        enter_row(slice.table->key(row), slice.table->read(row), slice.id.detail);
      }
    }
  }

  void enter_row(const Key& group, ConstCells arriving, Time last_end) {
    const StateTable::Index row = running_.find_or_add(group, layout_.empty());
    const Cells cells = running_.change(row);
    live_rows_ += !CellLayout::has_events(cells) && CellLayout::has_events(arriving) ? 1 : 0;
    layout_.merge(cells, arriving);
    const auto& extremes = layout_.extremes();
    successors_.resize(running_.size() * extremes.size());
    for (size_t index = 0; index < extremes.size(); ++index) {
      successors_[row * extremes.size() + index].add(extremes[index],
                                                     arriving[extremes[index].cell], last_end);
    }
  }

  void drop_rows_without_events() {
    StateTable live(layout_.width());
    std::vector<Successors> successors;
    const size_t per_row = layout_.extremes().size();
    for (StateTable::Index row = 0; row < running_.size(); ++row) {
      if (!CellLayout::has_events(running_.read(row))) continue;
      live.find_or_add(running_.key(row), running_.read(row));
      for (size_t index = 0; index < per_row; ++index) {
        successors.push_back(std::move(successors_[row * per_row + index]));
      }
    }
    running_ = std::move(live);
    successors_ = std::move(successors);
  }

  using LastAndFirstEnd = std::pair<Time, Time>;

  OpenTables& tables_;
  const CellLayout& layout_;
  std::priority_queue<LastAndFirstEnd, std::vector<LastAndFirstEnd>, std::greater<>> inside_;
  StateTable running_;  // The sum of the slices in `inside_`. Not saved: `resume` rebuilds it.
  size_t live_rows_ = 0;
  std::vector<Successors> successors_;  // For each row, one for each minimum and maximum.
};

}  // namespace

std::unique_ptr<Assembler> make_sliding_assembler(OpenTables& tables, const CellLayout& layout) {
  return std::make_unique<SlidingAssembler>(tables, layout);
}

}  // namespace wmark
