#pragma once

#include <set>
#include "core/task_thread.hpp"
#include "engine/state/sealed_tables.hpp"
#include "ledger/page_archive.hpp"

namespace wmark {

// Where sealed state goes when there is no ledger and memory will not hold it. It is written on a
// thread of its own, for which a look-up waits.
//
// Most tables are never asked for again, so their rows are first stored as they come, and sorted
// into pages only at the first look-up.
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
  std::set<TableId> unsorted_;  // The tables that have rows in the SQL table of that name.
  TaskThread writing_{2};
};

}  // namespace wmark
