#pragma once

#include <functional>
#include <span>

#include "engine/kept_row.hpp"
#include "ledger/ledger.hpp"
#include "ledger/queries/group_filter.hpp"

// A ledger's rows as they stand, for `show`, `verify` and backfills.
namespace wmark {

using RowVisitor = std::function<void(const Row&)>;

// Each group's last seal or correction among one window's publications, as of a time.
[[nodiscard]] LatestRows latest_rows(Ledger& ledger, std::span<const Publication> publications,
                                     const GroupFilter& groups = {}, Time as_of = kNever);

// The rows that a job would publish if its input ended now. Nothing is written.
void for_each_unpublished_row(Ledger& ledger, const RowVisitor& visit);

}  // namespace wmark
