#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/windowing.hpp"

namespace wmark {

struct Aggregate {
  enum class Kind { sum, min, max, avg, distinct };
  static constexpr std::array<std::string_view, 5> kKindNames{"sum", "min", "max", "avg",
                                                              "distinct"};

  Kind kind = Kind::sum;
  std::string field;

  [[nodiscard]] std::string name() const {
    return std::string(kKindNames[static_cast<size_t>(kind)]) + "_" + field;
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
  WindowSpec windows;
  bool restates_steps = false;
  std::vector<std::string> by;
  std::string amount = "amount";
  std::vector<Aggregate> aggregates;
  std::string partition_by;

  // "events", "amount", and the aggregates'.
  [[nodiscard]] std::vector<std::string> value_names() const;
  [[nodiscard]] bool has_delta(size_t value) const {
    return value < 2 || aggregates[value - 2].has_delta();
  }
};

inline std::vector<std::string> JobShape::value_names() const {
  std::vector<std::string> names{"events", "amount"};
  for (const Aggregate& aggregate : aggregates) names.push_back(aggregate.name());
  return names;
}

}  // namespace wmark
