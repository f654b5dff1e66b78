#include "engine/windows/window_kind.hpp"

#include <set>

#include "engine/windows/window_operator.hpp"

namespace wmark {
namespace {

// A barrier comes at each window's end. Corrections go out if that window has rows in any shard.
class WindowSchedule final : public BarrierSchedule {
 public:
  explicit WindowSchedule(const WindowSpec& spec) : windowing_(spec) {}

  [[nodiscard]] Time next_barrier(Watermark watermark) const override {
    return watermark.time == kNoTime ? kNoTime + 1 : windowing_.first_after(watermark.time).end;
  }

  [[nodiscard]] bool releases_corrections(Watermark watermark,
                                          const std::function<Time()>& next_seal) override {
    const auto still_open = ends_with_rows_.upper_bound(watermark.time);
    const bool has_rows = still_open != ends_with_rows_.begin();
    ends_with_rows_.erase(ends_with_rows_.begin(), still_open);
    return has_rows || watermark.has_sealed(next_seal());
  }

  // One event proves that its window has rows, so a busy stream never waits for its shards.
  void sample(const SequencedEvents& input) override {
    constexpr size_t kEventsPerSample = 16;
    const size_t size = input.events.size();
    events_since_sample_ += size;
    if (events_since_sample_ < kEventsPerSample) return;
    events_since_sample_ = 0;
    const Time time = input.events.batch->event_time[input.events.end - 1];
    if (last_sampled_.holds(time)) return;
    const Windowing::Slice slice = windowing_.slice_of(time);
    last_sampled_ = {slice.from, slice.to};
    if (!input.watermarks[size - 1].has_sealed(slice.first.end))
      ends_with_rows_.insert(slice.first.end);
  }

 private:
  Windowing windowing_;
  std::set<Time> ends_with_rows_;  // Of some of the open windows.
  Window last_sampled_;
  size_t events_since_sample_ = 0;
};

class WindowKind final : public OperatorKind {
 public:
  explicit WindowKind(const JobShape& shape) : OperatorKind(shape), windowing_(shape.windows) {}

  [[nodiscard]] std::unique_ptr<Operator> make_operator(OperatorContext& context) const override {
    return std::make_unique<WindowOperator>(context, shape_);
  }
  [[nodiscard]] std::unique_ptr<BarrierSchedule> make_schedule() const override {
    return std::make_unique<WindowSchedule>(shape_.windows);
  }
  [[nodiscard]] Time first_changeable(const LateRules& rules, Watermark watermark) const override {
    return rules.first_changeable(windowing_, watermark);
  }

  [[nodiscard]] std::optional<std::string_view> owner_of(const TableId& table,
                                                         std::string_view key) const override {
    if (table.kind == TableId::Kind::silent_steps) return std::nullopt;
    // The distinct index is keyed by the group and then the value.
    return table.kind == TableId::Kind::distinct_index ? key.substr(0, key.rfind(Key::kSeparator))
                                                       : key;
  }

  [[nodiscard]] const WindowSpec* fixed_windows() const override { return &shape_.windows; }

  // Not for hops that do not divide their size, or that count from each local midnight.
  [[nodiscard]] bool has_disjoint_windows() const override {
    const WindowSpec& spec = windowing_.spec();
    return !windowing_.is_hopping() ||
           (spec.size % spec.slide == 0 && (!spec.zone || spec.slide % kDay == 0));
  }
  [[nodiscard]] bool is_disjoint(Window window) const override {
    return windowing_.is_period(window);
  }

  [[nodiscard]] std::optional<Window> open_range_of(const Row& row) const override {
    if (row.kind != RowKind::seal) return std::nullopt;
    if (!windowing_.is_cumulative()) return row.window;
    // A period's open steps all repeat its total so far, so only the last is shown.
    if (!windowing_.is_period(row.window)) return std::nullopt;
    return Window{row.window.end - 1, row.window.end};
  }

  [[nodiscard]] std::optional<std::string> tag_of(const LateEvidence& event,
                                                  Window window) const override {
    // An event that was late for one hop or step may have been on time for this one.
    if (!event.watermark.has_sealed(window.end)) return std::nullopt;
    return std::string(event.group);
  }

 private:
  Windowing windowing_;
};

}  // namespace

std::unique_ptr<OperatorKind> make_window_kind(const JobShape& shape) {
  return std::make_unique<WindowKind>(shape);
}

}  // namespace wmark
