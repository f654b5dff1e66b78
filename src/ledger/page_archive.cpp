#include "ledger/page_archive.hpp"

#include <map>
#include <span>
#include "core/serial.hpp"
#include "ledger/guarded.hpp"

namespace wmark {
namespace {

// Just under a quarter of an SQLite page, above which a value spills to overflow pages.
constexpr size_t kPageBytes = 1700;

// Walks saved rows in key order.
class RowWalk {
 public:
  explicit RowWalk(std::string_view rows) : rest_(rows) { advance(); }

  [[nodiscard]] bool done() const { return bytes_.empty(); }
  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] std::string_view cells() const { return cells_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  void advance() {
    bytes_ = {};
    if (rest_.empty()) return;
    SerialReader in(rest_);
    key_ = in.text();
    cells_ = in.text();
    bytes_ = {rest_.data(), cells_.data() + cells_.size()};
    rest_.remove_prefix(bytes_.size());
  }

 private:
  std::string_view rest_;
  std::string_view bytes_;
  std::string_view key_;
  std::string_view cells_;
};

// Merges two sorted runs of rows that have no key in common.
std::string interleaved(std::string_view one, std::string_view other) {
  std::string rows;
  rows.reserve(one.size() + other.size());
  for (RowWalk left(one), right(other); !left.done() || !right.done();) {
    RowWalk& first = right.done() || (!left.done() && left.key() < right.key()) ? left : right;
    rows += first.bytes();
    first.advance();
  }
  return rows;
}

std::string interleaved(std::span<const std::string_view> parts) {
  if (parts.size() == 1) return std::string(parts[0]);
  const size_t half = parts.size() / 2;
  return interleaved(interleaved(parts.first(half)), interleaved(parts.subspan(half)));
}

}  // namespace

PageArchive::PageArchive(const Database& database)
    : database_(database),
      page_at_(
          database,
          "SELECT first_key, page FROM sealed_state WHERE kind = ? AND time = ? AND detail = ? "
          "AND first_key <= ? ORDER BY first_key DESC LIMIT 1"),
      key_after_(database,
                 "SELECT first_key FROM sealed_state WHERE kind = ? AND time = ? AND detail = ? "
                 "AND first_key > ? ORDER BY first_key LIMIT 1"),
      write_(database, "INSERT OR REPLACE INTO sealed_state VALUES (?, ?, ?, ?, ?)"),
      free_(database, "DELETE FROM sealed_state WHERE kind = ? AND time <= ?") {}

// A table's first page is filed under the empty key, so every key has a page once any has.
std::string PageArchive::page_for(const TableId& table, std::string_view key,
                                  std::string* first_key) {
  std::string page;
  if (page_at_.with(static_cast<int64_t>(table.kind), table.time, table.detail, Blob{key}).next()) {
    const std::string_view filed_under = page_at_.text();
    if (first_key != nullptr) *first_key = filed_under;
    page = unguarded(page_at_.text(), database_, "a page of sealed state");
  }
  page_at_.reset();
  return page;
}

std::optional<std::string> PageArchive::find(const TableId& table, std::string_view key) {
  const std::string page = page_for(table, key, nullptr);
  for (RowWalk row(page); !row.done(); row.advance()) {
    if (row.key() == key) return std::string(row.cells());
  }
  return std::nullopt;
}

std::string PageArchive::rows_of(const TableId& table) const {
  std::string rows;
  Statement pages(database_,
                  "SELECT page FROM sealed_state WHERE kind = ? AND time = ? AND detail = ?");
  for (pages.with(static_cast<int64_t>(table.kind), table.time, table.detail); pages.next();) {
    rows += unguarded(pages.text(), database_, "a page of sealed state");
  }
  return rows;
}

Time PageArchive::last_time_of(TableId::Kind kind) {
  Statement last(database_,
                 "SELECT time FROM sealed_state WHERE kind = ? ORDER BY time DESC LIMIT 1");
  return last.with(static_cast<int64_t>(kind)).next() ? last.integer() : kNoTime;
}

void PageArchive::apply(const SealedChanges& changes) {
  // Combine all shards' rows of a table first, so that its pages are rewritten only once.
  std::map<TableId, std::vector<std::string_view>> parts;
  for (const SavedRows& saved : changes.merged) parts[saved.table].emplace_back(saved.rows);
  for (const auto& [table, rows] : parts)
    rows.size() == 1 ? merge(table, rows[0]) : merge(table, interleaved(rows));
  for (const TableId& table : changes.freed_through)
    free_.run(static_cast<int64_t>(table.kind), table.time);
}

void PageArchive::merge(const TableId& table, std::string_view rows) {
  for (RowWalk changed(rows); !changed.done();) {
    std::string first_key;
    const std::string page = page_for(table, changed.key(), &first_key);
    std::optional<std::string> next_key;
    key_after_.with(static_cast<int64_t>(table.kind), table.time, table.detail,
                    Blob{changed.key()});
    if (key_after_.next()) next_key = key_after_.text();
    key_after_.reset();

    if (page.empty() && !next_key) {
      write_pages(table, first_key, {changed.bytes().begin(), rows.end()});
      return;
    }
    std::string merged;
    RowWalk old(page);
    for (; !changed.done() && (!next_key || changed.key() < *next_key); changed.advance()) {
      for (; !old.done() && old.key() <= changed.key(); old.advance()) {
        if (old.key() != changed.key()) merged += old.bytes();
      }
      merged += changed.bytes();
    }
    for (; !old.done(); old.advance()) merged += old.bytes();
    write_pages(table, first_key, merged);
  }
}

void PageArchive::write_pages(const TableId& table, std::string_view first_key,
                              std::string_view rows) {
  // Split evenly, so that a page that has just overflowed does not leave a page of one row.
  const size_t share = rows.size() / (rows.size() / kPageBytes + 1);
  for (RowWalk row(rows); !row.done(); first_key = row.key()) {
    const std::string_view rest(row.bytes().begin(), rows.end());
    size_t size = 0;
    for (; !row.done() && size < share; row.advance()) size += row.bytes().size();
    write_.run(static_cast<int64_t>(table.kind), table.time, table.detail, Blob{first_key},
               Blob{guarded(std::string(rest.substr(0, size)))});
  }
}

void PageArchive::check_pages() const {
  for (Statement pages(database_, "SELECT page FROM sealed_state"); pages.next();) {
    static_cast<void>(unguarded(pages.text(), database_, "a page of sealed state"));
  }
}

}  // namespace wmark
