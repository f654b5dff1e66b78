#include "engine/state/open_tables.hpp"

#include <utility>

namespace wmark {
namespace {

constexpr size_t kRowsPerAppend = 4;  // The overhead of storing and reading one append, in rows.

}  // namespace

StateTable& OpenTables::add(const TableId& id, StateTable table) {
  return tables_.add(id, {std::move(table)}).second.table;
}

OpenTables::Entry OpenTables::first_from(const TableId& id) {
  auto* const entry = tables_.first_from(id);
  return entry != nullptr ? Entry{entry->first, &entry->second.table} : Entry{};
}

StateTable OpenTables::take(const TableId& id) {
  if (tables_.find(id)->second.log_length > 0) dropped_.push_back(id);
  StateTable table = tables_.take(id).table;
  table.forget_saves();
  return table;
}

size_t OpenTables::bytes() const {
  size_t total = 0;
  for (const auto& [id, logged] : tables_) total += logged.table.bytes();
  return total;
}

void OpenTables::list_logs_to_drop(std::set<TableId>& dropped) {
  for (const TableId& id : std::exchange(dropped_, {})) dropped.insert(id);
  for (const auto& [id, logged] : tables_) {
    // Compact a log that is mostly stale rows. This at most doubles the bytes written.
    const size_t unsaved = logged.table.unsaved_rows();
    if (unsaved > 0 && logged.log_length + unsaved > 2 * (logged.table.size() + kRowsPerAppend))
      dropped.insert(id);
  }
}

void OpenTables::save(const std::set<TableId>& dropped, std::vector<SavedRows>& appended) {
  for (auto& [id, logged] : tables_) {
    StateTable& table = logged.table;
    if (dropped.contains(id)) {
      table.forget_saves();
      logged.log_length = 0;
    }
    if (table.unsaved_rows() == 0) continue;
    logged.log_length += table.unsaved_rows() + kRowsPerAppend;
    appended.push_back({id, table.width(), table.save(false)});
  }
}

void OpenTables::restore(const SavedRows& saved) {
  const size_t rows = get(saved.table, saved.width).load(saved.rows);
  tables_.find(saved.table)->second.log_length += rows + kRowsPerAppend;
}

}  // namespace wmark
