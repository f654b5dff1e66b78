#pragma once

#include <set>
#include "core/task_thread.hpp"
#include "engine/state/sealed_tables.hpp"
#include "ledger/page_archive.hpp"

namespace wmark {

// Holds evicted sealed state in a temporary database, for a job with no ledger. Writes run on a
// background thread, and a look-up waits for them.
//
// Most tables are never read again, so rows are stored unsorted, and sorted into pages only at a
// table's first look-up.
class TemporaryArchive : public Archive {
 public:
  TemporaryArchive();

  void add(EvictedTables tables);
  [[nodiscard]] std::optional<std::string> find(const TableId& table,
                                                std::string_view key) override;
  [[nodiscard]] Time last_time_of(TableId::Kind kind) override;

 private:
  void store(EvictedTables evicted);
  void sort_into_pages(const TableId& table);

  Database database_;
  PageArchive pages_;
  std::set<TableId> unsorted_;  // Tables with rows in the SQL table `unsorted`.
  TaskThread writing_{2};
};

}  // namespace wmark
