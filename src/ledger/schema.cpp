#include "ledger/schema.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <set>

#include "ledger/page_archive.hpp"

namespace wmark {
namespace {

constexpr const char* kFixedTables = R"(
CREATE TABLE settings (
  position INTEGER PRIMARY KEY, changed_at INTEGER, watermark INTEGER, lateness INTEGER NOT NULL,
  policy TEXT NOT NULL, horizon INTEGER, idle_timeout INTEGER, max_future INTEGER, until INTEGER,
  reason TEXT NOT NULL);
CREATE TABLE backfills (
  generation INTEGER PRIMARY KEY, made_at INTEGER NOT NULL, range_from INTEGER NOT NULL,
  range_to INTEGER NOT NULL, events INTEGER NOT NULL, digest INTEGER NOT NULL,
  sources TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE runs (
  first_seq INTEGER PRIMARY KEY, last_seq INTEGER NOT NULL, window_end INTEGER NOT NULL,
  window_start INTEGER NOT NULL, kind TEXT NOT NULL, cause TEXT, backfill INTEGER,
  published_at INTEGER NOT NULL, watermark INTEGER, events INTEGER NOT NULL, amount,
  checksum INTEGER NOT NULL);
CREATE INDEX runs_by_window ON runs (window_end, window_start);
CREATE TABLE evidence (
  position INTEGER PRIMARY KEY, minute INTEGER NOT NULL, written_after_seq INTEGER NOT NULL,
  events BLOB NOT NULL);
CREATE INDEX evidence_by_minute ON evidence (minute);
CREATE TABLE bad_records (
  position INTEGER PRIMARY KEY, source TEXT NOT NULL, line INTEGER NOT NULL, problem TEXT NOT NULL,
  record BLOB NOT NULL);
CREATE TABLE activity (
  minute INTEGER PRIMARY KEY, events INTEGER NOT NULL, late INTEGER NOT NULL, bad INTEGER NOT NULL);
CREATE TABLE checkpoint (only INTEGER PRIMARY KEY CHECK (only = 1), state BLOB NOT NULL);
CREATE TABLE sources (
  name TEXT, fingerprint INTEGER, position BLOB NOT NULL, PRIMARY KEY (name, fingerprint)
) WITHOUT ROWID;
CREATE TABLE outputs (
  name TEXT PRIMARY KEY, last_seq INTEGER NOT NULL, inode INTEGER NOT NULL, length INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE open_state (
  position INTEGER PRIMARY KEY, kind INTEGER NOT NULL, time INTEGER NOT NULL,
  detail INTEGER NOT NULL, width INTEGER NOT NULL, piece BLOB NOT NULL);
CREATE INDEX open_state_by_table ON open_state (kind, time, detail);)";

std::string as_seconds(std::string_view column) {
  return fmt::format("CASE WHEN {0} % 1000000 = 0 THEN {0} / 1000000 ELSE {0} / 1e6 END", column);
}

// The columns of the views, as lists that each begin with a comma.
struct ViewColumns {
  std::string groups;
  std::string group_keys;
  std::string values;
  std::string deltas;
};

ViewColumns view_columns(const JobShape& shape) {
  std::set<std::string> taken{"window_start", "window_end", "window_end_us", "seq",
                              "revision",     "kind",       "cause",         "published_at",
                              "watermark",    "reason"};
  // SQL ignores the case of names, and a field may be called `events` or `kind`.
  const auto column = [&](char prefix, size_t index, std::string name) {
    while (!taken.insert(absl::AsciiStrToLower(name)).second) name += '_';
    return fmt::format(", {}{} AS {}", prefix, index, sql_name(name));
  };
  ViewColumns columns;
  const std::vector<std::string> names = shape.value_names();
  for (size_t value = 0; value < names.size(); ++value) {
    columns.values += column('v', value, names[value]);
    if (shape.has_delta(value)) columns.deltas += column('d', value, "delta_" + names[value]);
  }
  for (size_t field = 0; field < shape.by.size(); ++field) {
    columns.groups += column('g', field, shape.by[field]);
    columns.group_keys += fmt::format(", g{}", field);
  }
  return columns;
}

}  // namespace

size_t fact_columns(const JobShape& shape) {
  size_t columns = 2 + shape.by.size();
  for (size_t value = 0; value < shape.value_count(); ++value) {
    columns += shape.has_delta(value) ? 2 : 1;
  }
  return columns;
}

std::string tables_sql(const JobShape& shape) {
  // Numbers have no declared type, so that SQLite never turns exact text into a real.
  std::string facts = "CREATE TABLE facts (seq INTEGER PRIMARY KEY, revision INTEGER NOT NULL";
  for (size_t field = 0; field < shape.by.size(); ++field)
    facts += fmt::format(", g{} TEXT", field);
  const size_t values = shape.value_count();
  for (size_t value = 0; value < values; ++value) facts += fmt::format(", v{}", value);
  for (size_t value = 0; value < values; ++value) {
    if (shape.has_delta(value)) facts += fmt::format(", d{}", value);
  }
  return std::string(kPlanTable) + kFixedTables + PageArchive::kSchema + facts + ");";
}

std::vector<std::pair<std::string, std::string>> views_sql(const JobShape& shape) {
  const ViewColumns columns = view_columns(shape);
  const auto view = [&](const std::string& name, const std::string& middle, const char* sequence,
                        const std::string& ending) {
    return std::pair(
        name,
        fmt::format("CREATE VIEW {} AS SELECT {} AS window_start, {} AS window_end{}{}, "
                    "{} AS watermark, {} AS seq, {} AS published_at, window_end AS window_end_us "
                    "FROM runs CROSS JOIN facts ON seq BETWEEN first_seq AND last_seq {}",
                    name, as_seconds("window_start"), as_seconds("window_end"), columns.groups,
                    middle, as_seconds("watermark"), sequence, as_seconds("published_at"), ending));
  };
  const std::string reason =
      ", (SELECT reason FROM backfills WHERE generation = backfill) AS reason";
  return {
      view("sealed", columns.values, "seq", "WHERE kind = 'seal'"),
      view("corrections", ", kind, revision, cause" + columns.values + columns.deltas + reason,
           "seq", "WHERE kind IN ('correction', 'withdraw')"),
      view("missed", columns.deltas, "seq", "WHERE kind = 'missed'"),
      // With max(), SQLite takes the other columns from the row that has the maximum.
      view("latest", ", revision" + columns.values, "max(seq)",
           "WHERE kind != 'missed' GROUP BY runs.window_end, runs.window_start" +
               columns.group_keys + " HAVING kind != 'withdraw'"),
  };
}

}  // namespace wmark
