#include "ledger/temporary_archive.hpp"

#include <algorithm>
#include <memory>

namespace wmark {
namespace {

const Database& with_schema(const Database& database) {
  database.execute(std::string("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;") +
                   PageArchive::kSchema + R"(
CREATE TABLE unsorted (
  position INTEGER PRIMARY KEY, kind INTEGER, time INTEGER, detail INTEGER, width INTEGER, rows BLOB);
CREATE INDEX unsorted_by_table ON unsorted (kind, time, detail);)");
  return database;
}

}  // namespace

TemporaryArchive::TemporaryArchive()
    : database_("", Database::Open::create), pages_(with_schema(database_)) {}

void TemporaryArchive::add(EvictedTables tables) {
  writing_.add([this, held = std::make_shared<EvictedTables>(std::move(tables))] {
    database_.execute("BEGIN");
    store(std::move(*held));
    database_.execute("COMMIT");
  });
}

void TemporaryArchive::store(EvictedTables evicted) {
  // SQLite limits a value's size, and copies it whole.
  constexpr size_t kLargestUnsorted = 64 << 20;
  Statement insert(database_, "INSERT INTO unsorted VALUES (NULL, ?, ?, ?, ?, ?)");
  for (auto& [id, table] : evicted.unsaved) {
    if (table.bytes() > kLargestUnsorted) {
      evicted.changes.merged.push_back({id, table.width(), table.save(true)});
    } else if (table.unsaved_rows() > 0) {
      insert.run(static_cast<int64_t>(id.kind), id.time, id.detail,
                 static_cast<int64_t>(table.width()), Blob{table.save(false)});
      unsorted_.insert(id);
    }
  }
  // A table's earlier rows must reach its pages before those that replace them.
  for (const SavedRows& saved : evicted.changes.merged) sort_into_pages(saved.table);
  pages_.apply(evicted.changes);
  for (const TableId& last : evicted.changes.freed_through) {
    Statement(database_, "DELETE FROM unsorted WHERE kind = ? AND time <= ?")
        .run(static_cast<int64_t>(last.kind), last.time);
    unsorted_.erase(unsorted_.lower_bound({last.kind, kNoTime, kNoTime}),
                    unsorted_.upper_bound({last.kind, last.time, kNever}));
  }
}

void TemporaryArchive::sort_into_pages(const TableId& table) {
  if (unsorted_.erase(table) == 0) return;
  const std::string of_table = " FROM unsorted WHERE kind = ? AND time = ? AND detail = ?";
  const auto kind = static_cast<int64_t>(table.kind);
  Statement parts(database_, "SELECT width, rows" + of_table + " ORDER BY position");
  for (parts.with(kind, table.time, table.detail); parts.next();) {
    StateTable rows(static_cast<size_t>(parts.integer()));
    rows.load(parts.text());
    rows.forget_saves();
    pages_.apply({.merged = {{table, rows.width(), rows.save(true)}}});
  }
  Statement(database_, "DELETE" + of_table).run(kind, table.time, table.detail);
}

std::optional<std::string> TemporaryArchive::find(const TableId& table, std::string_view key) {
  writing_.wait_until_idle();
  if (unsorted_.contains(table)) {
    database_.execute("BEGIN");
    sort_into_pages(table);
    database_.execute("COMMIT");
  }
  return pages_.find(table, key);
}

Time TemporaryArchive::last_time_of(TableId::Kind kind) {
  writing_.wait_until_idle();
  const auto after = unsorted_.upper_bound({kind, kNever, kNever});
  const bool has_unsorted = after != unsorted_.begin() && std::prev(after)->kind == kind;
  return std::max(pages_.last_time_of(kind), has_unsorted ? std::prev(after)->time : kNoTime);
}

}  // namespace wmark
