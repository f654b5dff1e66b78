#pragma once

#include <string>

#include "report/documents.hpp"

namespace wmark {

// Both read the ledger as of one commit, on a connection of their own, so any thread may call them
// while the job runs. They read all the evidence, and for a job with groups, all the rows.
[[nodiscard]] Report report_on_ledger(const std::string& path, Target target = {});
[[nodiscard]] std::string ledger_html(const std::string& path, const PageOptions& options);

}  // namespace wmark
