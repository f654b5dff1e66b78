#include "engine/state/open_tables.hpp"

#include <utility>

namespace wmark {
namespace {

constexpr size_t kRowsPerPiece = 4;  // What one more piece of a log costs to store and read.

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

OpenChanges OpenTables::save() {
  OpenChanges changes{.dropped = std::exchange(dropped_, {})};
  for (auto& [id, logged] : tables_) {
    StateTable& table = logged.table;
    if (table.unsaved_rows() == 0) continue;
    // A log that is mostly outdated is written afresh, which at most doubles the writing.
    if (logged.log_length + table.unsaved_rows() > 2 * (table.size() + kRowsPerPiece)) {
      changes.dropped.push_back(id);
      table.forget_saves();
      logged.log_length = 0;
    }
    logged.log_length += table.unsaved_rows() + kRowsPerPiece;
    changes.appended.push_back({id, table.width(), table.save(false)});
  }
  return changes;
}

void OpenTables::restore(const std::vector<SavedRows>& log) {
  for (const SavedRows& piece : log) {
    if (piece.table.kind == TableId::Kind::seen_values) continue;  // It is not a table.
    const size_t rows = get(piece.table, piece.width).load(piece.rows);
    tables_.find(piece.table)->second.log_length += rows + kRowsPerPiece;
  }
}

}  // namespace wmark
