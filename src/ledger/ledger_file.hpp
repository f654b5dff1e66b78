#pragma once

#include <string>

#include "ledger/ledger_locks.hpp"
#include "ledger/sqlite.hpp"
#include "plan/plan.hpp"

// Making and recognising the file.
namespace wmark {

// Whether a regular file begins as an SQLite database does.
[[nodiscard]] bool looks_like_ledger(const std::string& path);

// Opens a ledger of this format or an earlier one, and refuses anything else without touching it.
[[nodiscard]] Database open_ledger(const std::string& path);

// Makes an empty ledger. It appears whole or not at all.
void create_ledger(const std::string& path, const Plan& plan);

// The ledger and the files that stand beside it while it is in use.
[[nodiscard]] std::vector<std::string> files_of_ledger(const std::string& path);

}  // namespace wmark
