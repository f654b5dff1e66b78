#pragma once

#include <optional>

#include "cli/command.hpp"
#include "input/projection.hpp"
#include "ledger/ledger.hpp"
#include "ledger/queries/group_filter.hpp"
#include "output/style.hpp"

// Flags that the commands on a ledger share.
namespace wmark {

inline constexpr std::string_view kTimeFlagsTitle =
    "Flags (T is RFC 3339, a date in the job's zone, epoch seconds, or a duration ago, such as 1d)";
inline constexpr Flag kFromFlag{"from", "T", "Only windows that start at T or later."};
inline constexpr Flag kToFlag{"to", "T", "Only windows that end by T."};
inline constexpr Flag kWhereFlag{"where", "FIELD=VALUE", "Only these groups. It may repeat."};

[[nodiscard]] std::optional<Time> read_time_flag(const Arguments& arguments, std::string_view flag,
                                                 const JobShape& shape);
[[nodiscard]] TimeRange read_range_flags(const Arguments& arguments, const JobShape& shape);

// A table on a terminal, with times in the job's zone.
[[nodiscard]] Style read_ledger_style(const Arguments& arguments, const Output& out,
                                      const JobShape& shape);

// Tells each problem, and fails with exit code 5 if there is any.
void fail_check(const std::vector<std::string>& problems, const Console& console);

// The flags that say how a job's files are read, which its ledger remembers for the next run and
// for a backfill.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> reading_flags_of(
    const Arguments& arguments);

// Adds the amount, the group, the aggregates and the id. Returns the id's column.
size_t project_job(const Arguments& arguments, const JobShape& shape, Projection& projection);

}  // namespace wmark
