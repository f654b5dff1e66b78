#include "engine/windows/silent_steps.hpp"

#include <array>
#include <string>

namespace wmark {
namespace {

constexpr TableId kSilentRanges{TableId::Kind::silent_steps, 0};

// Each row holds the `from` and `to` of one range.
Time silent_from(const StateTable& ranges, StateTable::Index row) {
  return ranges.read(row)[0].whole_part();
}
Time silent_to(const StateTable& ranges, StateTable::Index row) {
  return ranges.read(row)[1].whole_part();
}

}  // namespace

void SilentSteps::add(Time from, Time to) {
  from = std::max(from, -kTimeLimit);
  const Time first_end = windowing_.first_after(from).end;
  if (first_end > to) return;
  StateTable& ranges = tables_.get(kSilentRanges, 2);
  const StateTable::Index last = ranges.size() - 1;
  if (ranges.size() > 0 && windowing_.first_after(silent_to(ranges, last)).end >= first_end) {
    ranges.change(last)[1] = Decimal::whole(to);
  } else {
    ranges.find_or_add(Key(std::to_string(ranges.size())),
                       std::array{Decimal::whole(from), Decimal::whole(to)});
  }
}

void SilentSteps::add_all_of(const SilentSteps& other) {
  const StateTable* const ranges = other.tables_.find(kSilentRanges);
  for (StateTable::Index row = 0; ranges != nullptr && row < ranges->size(); ++row)
    add(silent_from(*ranges, row), silent_to(*ranges, row));
}

bool SilentSteps::has_any_of(Time first_end, Time last_end) const {
  const StateTable* const ranges = tables_.find(kSilentRanges);
  if (ranges == nullptr) return false;
  StateTable::Index low = 0;
  for (StateTable::Index high = ranges->size(); low < high;) {
    const StateTable::Index middle = low + (high - low) / 2;
    if (silent_to(*ranges, middle) < first_end) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < ranges->size() && silent_from(*ranges, low) < last_end;
}

}  // namespace wmark
