#pragma once

#include "engine/state/saved_state.hpp"
#include "ledger/sqlite.hpp"

namespace wmark {

// Sealed tables in SQLite. Neighbouring rows are packed into pages, so that writing a window takes
// few inserts while finding one row still takes one look-up.
class PageArchive : public Archive {
 public:
  static constexpr const char* kSchema = R"(
CREATE TABLE sealed_state (
  kind INTEGER, time INTEGER, detail INTEGER, first_key BLOB, page BLOB NOT NULL,
  PRIMARY KEY (kind, time, detail, first_key)
) WITHOUT ROWID;)";

  explicit PageArchive(const Database& database);

  [[nodiscard]] std::optional<std::string> find(const TableId& table,
                                                std::string_view key) override;
  [[nodiscard]] Time last_time_of(TableId::Kind kind) override;
  [[nodiscard]] std::string rows_of(const TableId& table) const;  // See StateTable.
  void apply(const SealedChanges& changes);
  void check_pages() const;

 private:
  // The page that would contain `key`, or "" if the table has none. Stores that page's first key in
  // `*first_key`, unless the pointer is null.
  [[nodiscard]] std::string page_for(const TableId& table, std::string_view key,
                                     std::string* first_key);
  void merge(const TableId& table, std::string_view rows);
  void write_pages(const TableId& table, std::string_view first_key, std::string_view rows);

  const Database& database_;
  Statement page_at_;
  Statement key_after_;
  Statement write_;
  Statement free_;
};

}  // namespace wmark
