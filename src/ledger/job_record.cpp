#include "ledger/job_record.hpp"

#include <fmt/core.h>

#include "ledger/format_1.hpp"
#include "ledger/guarded.hpp"
#include "plan/plan_fields.hpp"

namespace wmark {
namespace {

uint64_t digest_of_job(const Database& database, const char* job_table) {
  std::string bytes;
  for (const char* table : {job_table, "settings", "backfills"}) {
    for (Statement rows(database, fmt::format("SELECT * FROM {} ORDER BY 1", table));
         rows.next();) {
      while (rows.has_more_columns()) SerialWriter(bytes).text(rows.text());
    }
  }
  return checksum(bytes);
}

Plan read_plan(const Database& database) {
  PlanFields fields;
  for (Statement rows(database, "SELECT tag, value FROM plan ORDER BY position"); rows.next();) {
    const std::string_view tag = rows.text();
    fields.emplace_back(tag, rows.text());
  }
  try {
    return plan_from(fields);
  } catch (const UnknownInPlan& unknown) {
    throw Error(ErrorKind::failure,
                fmt::format("{} has a plan with {}, which this wm does not support; use a newer wm",
                            database.path(), unknown.what()));
  }
}

}  // namespace

JobRecord read_job_record(const Database& database) {
  Statement query(database, "SELECT state FROM checkpoint");
  if (!query.next()) database.throw_damaged("it has no checkpoint");
  const std::string_view saved = unguarded(query.text(), database, "the checkpoint");
  if (is_format_1(database)) return read_format_1(database, saved);
  Checkpoint checkpoint = Checkpoint::restored(saved);
  check_digest(database, "plan", checkpoint);
  return {read_plan(database), std::move(checkpoint)};
}

void write_plan(const Database& database, const Plan& plan) {
  database.execute("DELETE FROM plan");
  Statement insert(database, "INSERT INTO plan (tag, value) VALUES (?, ?)");
  for (const auto& [tag, value] : fields_of(plan)) insert.run(tag, value);
}

void write_checkpoint(const Database& database, Checkpoint& checkpoint) {
  checkpoint.digest = digest_of_job(database, "plan");
  Statement(database, "INSERT OR REPLACE INTO checkpoint VALUES (1, ?)")
      .run(Blob{guarded(checkpoint.save())});
}

void check_digest(const Database& database, const char* job_table, const Checkpoint& checkpoint) {
  if (checkpoint.digest != digest_of_job(database, job_table))
    database.throw_damaged("the job, its settings or its backfills fail their checksum");
}

}  // namespace wmark
