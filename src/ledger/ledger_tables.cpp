#include "ledger/ledger_tables.hpp"

#include <algorithm>

#include "ledger/format_1.hpp"
#include "ledger/guarded.hpp"
#include "ledger/ledger_file.hpp"
#include "ledger/schema.hpp"

namespace wmark {
namespace {

// Limits blob size, since a blob is copied in full several times on its way to disk.
constexpr size_t kMostBytesInBlob = size_t{16} << 20;

std::string places_for(size_t columns) {
  std::string places = "(?";
  for (size_t column = 1; column < columns; ++column) places += ", ?";
  return places + ")";
}

std::string insert_sql(const char* table, size_t columns) {
  return "INSERT OR REPLACE INTO " + std::string(table) + " VALUES " + places_for(columns);
}

// Rows per INSERT. Running a statement costs as much as inserting a row, so rows are batched within
// the 999 parameters that every SQLite allows.
size_t facts_at_once(const JobShape& shape) {
  return std::clamp<size_t>(999 / fact_columns(shape), 1, 64);
}

// OR FAIL avoids SQLite's statement journal. A failure abandons the whole transaction anyway.
std::string insert_facts_sql(const JobShape& shape, size_t rows) {
  const std::string places = places_for(fact_columns(shape));
  std::string sql = "INSERT OR FAIL INTO facts VALUES " + places;
  for (size_t row = 1; row < rows; ++row) sql += ", " + places;
  return sql;
}

template <typename T>
std::optional<T> unless(T value, T nothing) {
  return value == nothing ? std::nullopt : std::optional(value);
}

bool continues(const Publication& publication, const Row& row) {
  return publication.window == row.window && publication.kind == row.kind &&
         publication.cause == row.cause && publication.watermark == row.watermark &&
         publication.published_at == row.published_at;
}

}  // namespace

LedgerTables::LedgerTables(const std::string& path, const JobShape& shape, const Checkpoint& last)
    : database_(open_ledger(path)),
      shape_(shape),
      insert_fact_(database_, insert_facts_sql(shape, 1)),
      insert_facts_(database_, insert_facts_sql(shape, facts_at_once(shape))),
      archive_(database_),
      checkpoint_(last),
      last_sequence_(last.last_sequence),
      last_published_at_(last.last_published_at) {
  // Some builds of SQLite overwrite freed pages, which would double the writing of state.
  database_.execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
      "PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 67108864");
  database_.set_tidies_on_close(true);
}

void LedgerTables::begin() {
  if (std::exchange(is_in_transaction_, true)) return;
  database_.execute("BEGIN IMMEDIATE");
  // The migration is part of the writer's first commit, so a crash leaves the old format whole.
  if (is_format_1(database_)) migrate_from_format_1(database_);
}

void LedgerTables::write(const Entries& entries) {
  begin();
  write_rows(entries.rows);
  Statement insert_evidence(database_, insert_sql("evidence", 4));
  for (const auto& [minute, pack] : entries.evidence)
    insert_evidence.run(std::nullopt, minute, last_sequence_, Blob{guarded(pack.bytes())});
  Statement insert_bad(database_, insert_sql("bad_records", 5));
  for (const KeptBadRecord& bad : entries.bad_records) {
    insert_bad.run(std::nullopt, bad.source, bad.line, bad.problem, Blob{bad.text});
  }
}

void LedgerTables::write_rows(const RowBuffer& rows) {
  const size_t at_once = facts_at_once(shape_);
  const size_t in_bulk = rows.size() / at_once * at_once;
  size_t bound = 0;
  rows.for_each([&](const Row& row) {
    const size_t place = bound < in_bulk ? bound % at_once : 0;
    const bool is_alone = bound++ >= in_bulk;
    Statement& insert = is_alone ? insert_fact_ : insert_facts_;
    if (place == 0) insert.reset();
    add_to_publication(row);
    bind_fact(insert, row);
    if (is_alone || place + 1 == at_once) insert.finish();
  });
}

void LedgerTables::add_to_publication(const Row& row) {
  if (!digest_ || !continues(publications_.back(), row)) {
    close_publication();
    publications_.push_back({.first_sequence = last_sequence_ + 1,
                             .window = row.window,
                             .kind = row.kind,
                             .cause = row.cause,
                             .backfill = row.backfill,
                             .published_at = row.published_at,
                             .watermark = row.watermark});
    digest_.emplace();
  }
  publications_.back().last_sequence = ++last_sequence_;
  digest_->add(row);
}

void LedgerTables::bind_fact(Statement& insert, const Row& row) const {
  insert.bind(last_sequence_);
  insert.bind(row.revision);
  for_each_key_part(row.group, shape_.by.size(), [&](size_t, std::optional<std::string_view> part) {
    // A part that had to be unescaped does not outlive this call.
    part && part->contains('\0') ? insert.bind_copy(*part) : insert.bind(part);
  });
  const size_t count = shape_.value_count();
  for (size_t value = 0; value < count; ++value) {
    insert.bind(row.values.empty() ? Decimal::null() : row.values[value]);
  }
  for (size_t value = 0; value < count; ++value) {
    if (shape_.has_delta(value))
      insert.bind(row.delta.empty() ? Decimal::null() : row.delta[value]);
  }
}

void LedgerTables::close_publication() {
  if (digest_) digest_->complete(publications_.back());
  digest_.reset();
}

void LedgerTables::commit(Commit& commit) {
  begin();
  write_state(commit.state);
  write_history(commit);
  Checkpoint& checkpoint = commit.checkpoint;
  checkpoint.committed_at = wall_clock();
  write_publications(commit);
  checkpoint.engine_header = std::move(commit.state.header);
  checkpoint.last_sequence = last_sequence_;
  checkpoint.last_published_at = last_published_at_;
  checkpoint_ = std::move(checkpoint);
  commit_checkpoint();
}

void LedgerTables::report(std::vector<std::string> problems) {
  if (is_in_transaction_) return;
  begin();
  checkpoint_.problems = std::move(problems);
  checkpoint_.committed_at = wall_clock();
  commit_checkpoint();
}

void LedgerTables::commit_checkpoint() {
  write_checkpoint(database_, checkpoint_);
  database_.execute("COMMIT");
  is_in_transaction_ = false;
}

void LedgerTables::write_publications(const Commit& commit) {
  close_publication();
  Statement insert(database_, insert_sql("runs", 12));
  for (const Publication& publication : std::exchange(publications_, {})) {
    // Outside a replay, a row's publication time is its commit time, when it becomes readable.
    // These times never decrease, so the ledger as of any time is a prefix of its rows.
    const bool is_replayed = commit.checkpoint.replays && publication.cause != Cause::backfill;
    last_published_at_ = std::max(last_published_at_, is_replayed ? publication.published_at
                                                                  : commit.checkpoint.committed_at);
    insert.run(publication.first_sequence, publication.last_sequence, publication.window.end,
               publication.window.start, name_of(publication.kind),
               unless(name_of(publication.cause), {}), unless<int64_t>(publication.backfill, 0),
               last_published_at_, unless(publication.watermark, kNoTime), publication.added.events,
               publication.added.amount,
               static_cast<int64_t>(publication.checksum) ^ last_published_at_);
  }
}

void LedgerTables::write_state(const StateChanges& state) {
  Statement drop(database_, "DELETE FROM open_state WHERE kind = ? AND time = ? AND detail = ?");
  for (const TableId& table : state.open.dropped) {
    drop.run(static_cast<int64_t>(table.kind), table.time, table.detail);
  }
  Statement append(database_, insert_sql("open_state", 6));
  const size_t most = std::min(kMostBytesInBlob, database_.most_bytes_in_row() / 2);
  for (const auto& [table, width, rows] : state.open.appended) {
    for (size_t at = 0; at == 0 || at < rows.size(); at += most) {
      append.run(std::nullopt, static_cast<int64_t>(table.kind), table.time, table.detail,
                 at == 0 ? static_cast<int64_t>(width) : kContinuesBlob,
                 Blob{guarded(rows.substr(at, most))});
    }
  }
  archive_.apply(state.sealed);
}

void LedgerTables::write_history(const Commit& commit) {
  if (commit.plan) write_plan(database_, *commit.plan);
  Statement insert_source(database_, insert_sql("sources", 3));
  Statement delete_source(database_, "DELETE FROM sources WHERE name = ? AND fingerprint = ?");
  for (const SourcePosition& source : commit.sources) {
    if (source.is_forgotten()) {
      delete_source.run(source.key.name, source.key.number);
    } else {
      insert_source.run(source.key.name, source.key.number, Blob{guarded(source.bytes)});
    }
  }
  Statement insert_output(database_, insert_sql("outputs", 4));
  for (const OutputPosition& output : commit.outputs) {
    insert_output.run(output.name, output.last_sequence, output.state[0], output.state[1]);
  }
  for (const auto& [settings, reason, changed_at, watermark] : commit.settings) {
    Statement(database_, insert_sql("settings", 10))
        .run(std::nullopt, unless(changed_at, kNoTime), unless(watermark, kNoTime),
             settings.lateness, name_of(settings.policy), settings.horizon, settings.idle_timeout,
             settings.max_future, settings.until, reason);
  }
  if (commit.clock != kNoTime) {
    Statement(database_, insert_sql("activity", 4))
        .run(floor_div(commit.clock, kMinute), commit.activity.events, commit.activity.late,
             commit.activity.bad);
  }
  if (const auto& backfill = commit.backfill) {
    Statement(database_, insert_sql("backfills", 8))
        .run(backfill->generation, backfill->made_at, backfill->from, backfill->to,
             backfill->events, backfill->digest, backfill->sources, backfill->reason);
  }
}

}  // namespace wmark
