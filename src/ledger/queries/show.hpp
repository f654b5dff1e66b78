#pragma once

#include "ledger/ledger.hpp"
#include "ledger/queries/group_filter.hpp"
#include "ledger/queries/rows.hpp"

namespace wmark {

struct ShowQuery {
  enum class View { latest, sealed, corrections, missed, open };

  View view = View::latest;
  Time as_of = kNever;
  TimeRange range;
  GroupFilter groups;
};

// In order of window end, window start and group; a window's corrections in publishing order.
void show(Ledger& ledger, const ShowQuery& query, const RowVisitor& visit);

}  // namespace wmark
