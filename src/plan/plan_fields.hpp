#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

// The stored form of a Plan: a list of tagged values, such as ("stages[0].size", "60000000").
namespace wmark {

// Raised when an existing field changes its meaning. A new field or stage needs no new version,
// since an older wm refuses the tag.
inline constexpr int64_t kPlanVersion = 1;

using PlanFields = std::vector<std::pair<std::string, std::string>>;

// Names the version, field, value or stage that this program does not know.
class UnknownInPlan : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] PlanFields fields_of(const Plan& plan);

// A field that is absent keeps its default. Throws UnknownInPlan rather than ignore anything.
[[nodiscard]] Plan plan_from(const PlanFields& fields);

}  // namespace wmark
