#pragma once

#include <string>

#include "ledger/queries/explain.hpp"
#include "output/output.hpp"
#include "output/style.hpp"

namespace wmark {

// What `wm explain` prints.
void write_explanation(Ledger& ledger, const ExplainQuery& query, bool lists_events,
                       const Style& style, Output& out);

// The human-readable form: a summary sentence, then only the largest changes.
void tell_explanation(Ledger& ledger, const ExplainQuery& query, bool lists_events,
                      const Style& style, Output& out);

// The index of the value that the job's user most likely cares about.
[[nodiscard]] size_t main_value_of(const Ledger& ledger);

// " for this --where", or the like; empty if every window and group is picked.
[[nodiscard]] std::string describe_selection(const TimeRange& range, const GroupFilter& groups);

// "09:00-10:00 on 1 January"
[[nodiscard]] std::string describe_window(Window window, const Zone& zone);

}  // namespace wmark
