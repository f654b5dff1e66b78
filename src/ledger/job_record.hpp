#pragma once

#include <string>
#include <utility>
#include <vector>

#include "plan/job_shape.hpp"

namespace wmark {

// A job's shape as the flags that give it, each with one value. This is how a ledger stores it.
using JobFlags = std::vector<std::pair<std::string, std::string>>;

[[nodiscard]] JobFlags flags_of(const JobShape& shape);
[[nodiscard]] JobShape shape_from(const JobFlags& flags);

// Names the first flag that differs; empty if none does.
[[nodiscard]] std::string describe_difference(const JobShape& recorded, const JobShape& given);

// Lists the flags for reading events that differ between two runs; empty if none does.
[[nodiscard]] std::string describe_reading_change(JobFlags recorded, JobFlags given);

}  // namespace wmark
