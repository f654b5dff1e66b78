#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "plan/job_shape.hpp"

// The ledger's format, which docs/ledger-format.md describes.
namespace wmark {

inline constexpr int64_t kApplicationId = 0x776D726B;  // "wmrk"
inline constexpr int64_t kFormatVersion = 2;           // Earlier ones are read too.

inline constexpr const char* kPlanTable =
    "CREATE TABLE plan (position INTEGER PRIMARY KEY, tag TEXT NOT NULL, value TEXT NOT NULL);";

// As the width in a row of `open_state`: its blob continues the one in the row before.
inline constexpr int64_t kContinuesBlob = -1;

[[nodiscard]] std::string tables_sql(const JobShape& shape);

// The name and the CREATE statement of each view.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> views_sql(const JobShape& shape);

// How many columns the table `facts` has for this job.
[[nodiscard]] size_t fact_columns(const JobShape& shape);

}  // namespace wmark
