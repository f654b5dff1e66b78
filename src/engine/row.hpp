#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/batch.hpp"
#include "core/totals.hpp"
#include "engine/watermark.hpp"

namespace wmark {

enum class RowKind : uint8_t { seal, correction, withdraw, missed, open };
enum class Cause : uint8_t { none, late, backfill };

[[nodiscard]] constexpr std::string_view name_of(RowKind kind) {
  return std::array{"seal", "correction", "withdraw", "missed", "open"}[static_cast<size_t>(kind)];
}
[[nodiscard]] constexpr std::string_view name_of(Cause cause) {
  return std::array{"", "late", "backfill"}[static_cast<size_t>(cause)];
}

// One published fact about one window and group. It points into its sender's memory.
struct Row {
  RowKind kind = RowKind::seal;
  Window window;
  std::string_view group;  // The text of a Key.
  int64_t revision = 0;
  Cause cause = Cause::none;
  // Both are in the order of JobShape::value_names, or empty. A delta is null where it has no
  // meaning.
  std::span<const Decimal> values;
  std::span<const Decimal> delta;
  Time watermark = kNoTime;
  Time published_at = kNoTime;
  int64_t backfill = 0;  // Its generation, where that is the cause.
  int64_t sequence = 0;  // Given by a ledger.

  // What the row adds to its window's counts and sums.
  [[nodiscard]] std::span<const Decimal> added() const { return delta.empty() ? values : delta; }
  [[nodiscard]] bool has_revision() const {
    return kind != RowKind::missed && kind != RowKind::open;
  }
};

[[nodiscard]] inline Totals totals_of(std::span<const Decimal> values) {
  return {values[0].whole_part(), values[1]};
}

// What became of an event.
struct Verdict {
  bool is_late = false;
  bool is_dropped = false;    // It ended in no window.
  bool is_set_aside = false;  // It missed a window whose policy is `side`.
  bool is_duplicate = false;
};

}  // namespace wmark
