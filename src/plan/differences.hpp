#pragma once

#include <string>

#include "plan/plan.hpp"

// Compares the plan that a ledger has with the plan of a new run. Differences are told as flags,
// since those are what the user can change. Both functions return "" if there is none.
namespace wmark {

// The first difference in windows, groups or values, none of which may change in a ledger.
[[nodiscard]] std::string describe_difference(const Plan& recorded, const Plan& given);

// The differences in how events are read that need a reason, between plans that have no other.
[[nodiscard]] std::string describe_reading_change(const Plan& recorded, const Plan& given);

}  // namespace wmark
