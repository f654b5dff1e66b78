#include "ledger/temporary_archive.hpp"

#include <memory>

namespace wmark {
namespace {

const Database& with_schema(const Database& database) {
  database.execute(std::string("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;") +
                   PageArchive::kSchema);
  return database;
}

}  // namespace

TemporaryArchive::TemporaryArchive()
    : database_("", Database::Open::create), pages_(with_schema(database_)) {}

void TemporaryArchive::add(EvictedTables tables) {
  writing_.add([this, held = std::make_shared<EvictedTables>(std::move(tables))] {
    database_.execute("BEGIN");
    pages_.apply(std::move(*held).save());
    database_.execute("COMMIT");
  });
}

std::optional<std::string> TemporaryArchive::find(const TableId& table, std::string_view key) {
  writing_.wait_until_idle();
  return pages_.find(table, key);
}

Time TemporaryArchive::last_time_of(TableId::Kind kind) {
  writing_.wait_until_idle();
  return pages_.last_time_of(kind);
}

}  // namespace wmark
