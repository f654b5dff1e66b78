#include "engine/state/open_tables.hpp"

#include <utility>

namespace wmark {
namespace {

constexpr size_t kRowsPerPiece = 4;  // What one more piece of a log costs to store and read.

}  // namespace

StateTable* OpenTables::find(const TableId& id) {
  const auto entry = tables_.find(id);
  return entry == tables_.end() ? nullptr : &entry->second.table;
}

OpenTables::Entry OpenTables::first_from(const TableId& id) {
  const auto entry = tables_.lower_bound(id);
  if (entry == tables_.end() || entry->first.kind != id.kind) return {};
  return {entry->first, &entry->second.table};
}

StateTable OpenTables::take(const TableId& id) {
  auto node = tables_.extract(id);
  if (node.mapped().log_length > 0) dropped_.push_back(node.key());
  node.mapped().table.forget_saves();
  return std::move(node.mapped().table);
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
    Logged& logged = tables_.try_emplace(piece.table, piece.width).first->second;
    logged.log_length += logged.table.load(piece.rows) + kRowsPerPiece;
  }
}

}  // namespace wmark
