#pragma once

#include "core/task_thread.hpp"
#include "engine/state/sealed_tables.hpp"
#include "ledger/page_archive.hpp"

namespace wmark {

// Where sealed state goes when there is no ledger and memory will not hold it. It is written on a
// thread of its own, for which a look-up waits.
class TemporaryArchive : public Archive {
 public:
  TemporaryArchive();

  void add(EvictedTables tables);
  [[nodiscard]] std::optional<std::string> find(const TableId& table,
                                                std::string_view key) override;
  [[nodiscard]] Time last_time_of(TableId::Kind kind) override;

 private:
  Database database_;
  PageArchive pages_;
  TaskThread writing_{2};
};

}  // namespace wmark
