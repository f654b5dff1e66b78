#pragma once

#include <string_view>

#include "ledger/job_record.hpp"

// Ledgers of format 1 described their job as flags: those that define it in the table `job`, and
// those that say how events are read at the end of the checkpoint. Only this file knows that form.
namespace wmark {

[[nodiscard]] bool is_format_1(const Database& database);

// Translates the record in memory, and leaves the ledger untouched.
[[nodiscard]] JobRecord read_format_1(const Database& database, std::string_view saved_checkpoint);

// Rewrites the record in the current format, inside the caller's write transaction.
void migrate_from_format_1(const Database& database);

}  // namespace wmark
