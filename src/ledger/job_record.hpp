#pragma once

#include <cstdint>

#include "ledger/records.hpp"
#include "ledger/sqlite.hpp"
#include "plan/plan.hpp"

// The `plan` and `checkpoint` tables: the job's definition and its progress.
namespace wmark {

struct JobRecord {
  Plan plan;  // Of the last run that committed.
  Checkpoint checkpoint;
};

// Reads a ledger of any format, and changes nothing. The caller has begun a transaction.
[[nodiscard]] JobRecord read_job_record(const Database& database);

void write_plan(const Database& database, const Plan& plan);

// Computes `checkpoint.digest` from other tables, so call this last in a transaction.
void write_checkpoint(const Database& database, Checkpoint& checkpoint);

// Throws unless `checkpoint.digest` matches `job_table`, `settings` and `backfills`.
void check_digest(const Database& database, const char* job_table, const Checkpoint& checkpoint);

}  // namespace wmark
