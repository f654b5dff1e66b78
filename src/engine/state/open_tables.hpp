#pragma once

#include <set>
#include <vector>

#include "engine/state/saved_state.hpp"
#include "engine/state/state_table.hpp"
#include "engine/state/table_map.hpp"

namespace wmark {

// The tables that must stay in memory. Their addresses are stable.
class OpenTables {
 public:
  struct Entry {
    TableId id;
    StateTable* table = nullptr;

    explicit operator bool() const { return table != nullptr; }
  };

  StateTable& get(const TableId& id, size_t width) {
    StateTable* const table = find(id);
    return table != nullptr ? *table : add(id, StateTable(width));
  }
  // The id must be absent.
  StateTable& add(const TableId& id, StateTable table);
  [[nodiscard]] StateTable* find(const TableId& id) {
    auto* const entry = tables_.find(id);
    return entry != nullptr ? &entry->second.table : nullptr;
  }
  // The first table of the same kind with an id at or after `id`.
  [[nodiscard]] Entry first_from(const TableId& id);
  [[nodiscard]] Entry first(TableId::Kind kind) { return first_from({kind, kNoTime, kNoTime}); }
  [[nodiscard]] Entry after(const TableId& id) {
    return first_from({id.kind, id.time, id.detail + 1});
  }

  StateTable take(const TableId& id);

  [[nodiscard]] size_t count() const { return tables_.size(); }
  [[nodiscard]] size_t bytes() const;

  // Saving has two phases, since all shards append to a table's one log. `list_logs_to_drop` adds
  // the logs that this shard wants dropped. `save` gets the union from all shards, and rewrites
  // those tables in full.
  void list_logs_to_drop(std::set<TableId>& dropped);
  void save(const std::set<TableId>& dropped, std::vector<SavedRows>& appended);
  void restore(const SavedRows& saved);

 private:
  struct Logged {
    StateTable table;
    size_t log_length = 0;  // In rows, with an allowance for each append.
  };

  TableMap<Logged> tables_;
  std::vector<TableId> dropped_;
};

}  // namespace wmark
