#pragma once

#include <string>

#include "ledger/ledger_locks.hpp"
#include "ledger/sqlite.hpp"
#include "plan/plan.hpp"

// Creating and recognising ledger files.
namespace wmark {

// True for a regular file that starts with SQLite's magic string.
[[nodiscard]] bool looks_like_ledger(const std::string& path);

// Opens a ledger of this format or an earlier one, and refuses anything else without touching it.
[[nodiscard]] Database open_ledger(const std::string& path);

// Creates an empty ledger atomically.
void create_ledger(const std::string& path, const Plan& plan);

// The paths of the ledger and of its -wal, -shm and -lock files.
[[nodiscard]] std::vector<std::string> files_of_ledger(const std::string& path);

}  // namespace wmark
