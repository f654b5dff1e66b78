#pragma once

#include "options/arguments.hpp"
#include "plan/plan.hpp"

// From named options to a Plan. Of the sources, these readers ask only whether they are topics.
namespace wmark {

[[nodiscard]] Plan read_run_plan(const Arguments& arguments);
[[nodiscard]] Plan read_join_plan(const Arguments& arguments);
// It has no last stage; see `compile_audit`. The lateness is left at zero.
[[nodiscard]] Plan read_audit_plan(const Arguments& arguments,
                                   std::optional<Duration> default_max_future);

// Overrides those parts of `source` for which an option is given.
[[nodiscard]] SourcePlan read_source(const Arguments& arguments, SourcePlan source);

[[nodiscard]] WindowSpec read_windows(const Arguments& arguments);

}  // namespace wmark
