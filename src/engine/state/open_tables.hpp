#pragma once

#include <map>
#include <vector>

#include "engine/state/saved_state.hpp"
#include "engine/state/state_table.hpp"

namespace wmark {

// The tables that must stay in memory. They keep their addresses.
class OpenTables {
 public:
  struct Entry {
    TableId id;
    StateTable* table = nullptr;

    explicit operator bool() const { return table != nullptr; }
  };

  StateTable& get(const TableId& id, size_t width) {
    return tables_.try_emplace(id, width).first->second.table;
  }
  [[nodiscard]] StateTable* find(const TableId& id);
  // The first table of this kind whose id is no less.
  [[nodiscard]] Entry first_from(const TableId& id);
  [[nodiscard]] Entry first(TableId::Kind kind) { return first_from({kind, kNoTime, kNoTime}); }
  [[nodiscard]] Entry after(const TableId& id) {
    return first_from({id.kind, id.time, id.detail + 1});
  }

  StateTable take(const TableId& id);

  [[nodiscard]] size_t count() const { return tables_.size(); }
  [[nodiscard]] size_t bytes() const;

  [[nodiscard]] OpenChanges save();
  void restore(const std::vector<SavedRows>& log);

 private:
  struct Logged {
    explicit Logged(size_t width) : table(width) {}
    StateTable table;
    size_t log_length = 0;  // In rows, with an allowance for each piece.
  };

  std::map<TableId, Logged> tables_;
  std::vector<TableId> dropped_;
};

}  // namespace wmark
