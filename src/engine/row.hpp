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

// An event with its verdict. `batch` has its columns. It has its record too, and its source, only
// if the engine has one shard.
struct JudgedEvent {
  const Batch& batch;
  size_t row = 0;
  size_t side = 0;
  Verdict verdict;
  Watermark watermark;  // By which it was judged.
  std::string_view source;
  int64_t line = 0;
};

// Takes what the engine puts out, in the stream's order, on the thread that calls the engine.
class EngineListener {
 public:
  EngineListener() = default;
  EngineListener(const EngineListener&) = delete;
  EngineListener& operator=(const EngineListener&) = delete;
  virtual ~EngineListener() = default;

  virtual void on_row(const Row& row) = 0;
  // For each late event.
  virtual void on_verdict(const JudgedEvent& /*event*/) {}
  // A temporary lateness has run out.
  virtual void on_lateness_restored(Duration /*lateness*/, Time /*at*/) {}
};

// For an engine that is only looked at.
class DeafListener : public EngineListener {
 public:
  void on_row(const Row& /*row*/) override {}
};

}  // namespace wmark
