#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/join_shape.hpp"
#include "plan/window_spec.hpp"

namespace wmark {

struct Aggregate {
  enum class Kind { sum, min, max, avg, distinct };
  static constexpr std::array<std::string_view, 5> kKindNames{"sum", "min", "max", "avg",
                                                              "distinct"};

  Kind kind = Kind::sum;
  std::string field;
  std::string label;  // Its name, if not the kind and the field.

  [[nodiscard]] std::string name() const {
    return !label.empty() ? label
                          : std::string(kKindNames[static_cast<size_t>(kind)]) + "_" + field;
  }
  // Whether a change in it can be added to the value before.
  [[nodiscard]] bool has_delta() const { return kind == Kind::sum || kind == Kind::distinct; }
};

// What a job computes. It cannot change once state has been saved.
//
// A batch for the job has the amount as its first number, and then one for each aggregate that is
// not distinct and not of the amount. Its first key is the group; then, for each distinct
// aggregate, comes the group followed by the value.
struct JobShape {
  WindowSpec windows;  // For sessions and joins, only the zone counts.
  Duration gap = 0;    // Above zero for sessions.
  std::optional<JoinShape> join;
  bool restates_steps = false;
  std::vector<std::string> by;
  std::string amount = "amount";
  std::vector<Aggregate> aggregates;
  std::string partition_by;
  std::string dedupe;

  // The one in which times are shown.
  [[nodiscard]] Zone zone() const { return windows.zone.value_or(Zone()); }

  // Sets `by` and `aggregates` to describe the rows of this join.
  void make_join(JoinShape shape);

  // "events", "amount", and the aggregates'.
  [[nodiscard]] std::vector<std::string> value_names() const;
  [[nodiscard]] size_t value_count() const { return 2 + aggregates.size(); }
  [[nodiscard]] bool has_delta(size_t value) const {
    return value < 2 || aggregates[value - 2].has_delta();
  }
};

}  // namespace wmark
