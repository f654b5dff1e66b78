#pragma once

#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "engine/state/saved_state.hpp"
#include "engine/state/state_table.hpp"
#include "engine/state/table_map.hpp"

namespace wmark {

// Evicted tables with unsaved changes. Any thread may serialize them.
struct EvictedTables {
  SealedChanges changes;
  std::vector<std::pair<TableId, StateTable>> unsaved;  // Their rows are not among `changes`.
};

class SealedTables;

// Spills sealed tables out of memory, for a job that does not checkpoint.
class Spill {
 public:
  explicit Spill(size_t limit) : limit_(limit) {}
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  virtual ~Spill() = default;

  [[nodiscard]] size_t limit() const { return limit_; }  // In bytes.
  // Called on the tables' thread when they exceed the limit. See SealedTables::evict_to.
  virtual void evict_from(SealedTables& sealed) = 0;

 private:
  size_t limit_;
};

// A cache of the tables that only late events need. Saved tables can be evicted; their rows are
// then loaded from the Archive one at a time.
class SealedTables {
  struct Held;

 public:
  // Names a table, and remembers where it is, for a caller that asks for it again and again.
  class Bookmark {
   public:
    Bookmark() = default;
    explicit Bookmark(const TableId& id) : id_(id) {}

   private:
    friend class SealedTables;
    TableId id_;
    Held* whole_ = nullptr;   // If all its rows are in memory.
    bool is_absent_ = false;  // It has no rows anywhere.
    int64_t version_ = -1;
  };

  void use_archive(Archive& archive) { archive_ = &archive; }
  void use_spill(std::unique_ptr<Spill> spill) { spill_ = std::move(spill); }
  // May evict, so the caller must hold no cells or texts of these tables.
  void make_room() {
    if (spill_ && bytes_ > spill_->limit()) spill_->evict_from(*this);
  }

  // Takes a complete table that is not yet in the archive.
  void adopt(const TableId& id, StateTable table);

  // `read` returns an empty span for a missing row; `change` adds it with the cells `fresh`. Both
  // results are valid until the next call.
  [[nodiscard]] ConstCells read(const TableId& id, const Key& key, size_t width);
  [[nodiscard]] Cells change(const TableId& id, const Key& key, ConstCells fresh);
  // Like `change`, but skips the archive read. The caller must set every cell.
  [[nodiscard]] Cells overwrite(const TableId& id, const Key& key, ConstCells fresh);

  // `read` and `change` for tables of texts. A text is valid until any text in its table grows.
  [[nodiscard]] std::string_view read_text(const TableId& id, const Key& key);
  template <typename Change>
  void change_text(const TableId& id, const Key& key, Change change) {
    Bookmark table(id);
    change_text(table, key, change);
  }

  [[nodiscard, gnu::always_inline]] std::string_view read_text(Bookmark& table, const Key& key) {
    const Held* const whole = refreshed(table).whole_;
    if (whole == nullptr) return table.is_absent_ ? std::string_view() : read_text(table.id_, key);
    const StateTable::Index row = whole->table.find(key);
    return row == StateTable::kAbsent ? std::string_view() : whole->table.read_text(row);
  }
  template <typename Change>
  [[gnu::always_inline]] void change_text(Bookmark& table, const Key& key, Change change) {
    Held* held = refreshed(table).whole_;
    StateTable::Index row = 0;
    if (held != nullptr && held->needs_save > saves_) {
      held->is_in_use = true;
      row = held->table.find_or_add(key, {});
    } else {
      std::tie(held, row) = row_to_change(table.id_, key, {});
    }
    change(held->table.change_text(row));
    recount(*held);
  }

  // For prefetching: the table if all of it is in memory, or null.
  [[nodiscard]] const StateTable* peek(Bookmark& table) {
    return refreshed(table).whole_ != nullptr ? &table.whole_->table : nullptr;
  }
  // For prefetching: the part of a table that is in memory, or null.
  [[nodiscard]] const StateTable* peek(const TableId& id) {
    const Entry* const entry = tables_.find(id);
    return entry != nullptr ? &entry->second.table : nullptr;
  }

  // Forgets the tables of this kind up to this time.
  void free_through(TableId::Kind kind, Time time);

  [[nodiscard]] size_t bytes() const { return bytes_; }
  [[nodiscard]] SealedChanges save();
  // Evicts the oldest tables that the archive has, until the rest fit in `bytes`. The last
  // `saves_in_flight` results of `save` have not reached the archive yet.
  void shrink_to(size_t bytes, int64_t saves_in_flight);
  // Replaces `save` and `shrink_to` for a job that saves only to free memory. The result must be
  // written to the archive before the archive's next look-up.
  [[nodiscard]] EvictedTables evict_to(size_t bytes);

 private:
  struct Held {
    StateTable table;
    bool is_whole = false;
    int64_t needs_save = 0;  // The number of the save that holds, or will hold, its last change.
    size_t bytes = 0;
    bool is_in_use = false;  // Second-chance bit: set by a change, cleared by `let_go`.
  };
  using Entry = TableMap<Held>::Entry;

  [[gnu::always_inline]] Bookmark& refreshed(Bookmark& table) {
    if (table.version_ != version_) [[unlikely]] {
      refresh(table);
    }
    return table;
  }
  void refresh(Bookmark& table);
  Entry* hold(const TableId& id, StateTable table, bool is_whole);
  StateTable::Index locate(Entry*& held, const TableId& id, const Key& key, size_t width);
  StateTable::Index find_or_add(Entry*& held, const TableId& id, const Key& key, ConstCells fresh);
  std::pair<Held*, StateTable::Index> row_to_change(const TableId& id, const Key& key,
                                                    ConstCells fresh);
  [[nodiscard]] StateTable new_table(const TableId& id, size_t width);
  [[nodiscard]] bool may_be_archived(const TableId& id);
  void note_change(Entry* held);
  void recount(Held& held);
  template <typename MayGo, typename Take>
  void let_go(size_t bytes, MayGo may_go, Take take);
  [[nodiscard]] std::vector<TableId> take_freed();

  Archive* archive_ = nullptr;
  std::unique_ptr<Spill> spill_;
  TableMap<Held> tables_;
  std::deque<TableId> by_age_;
  std::map<TableId::Kind, Time> freed_;
  std::map<TableId::Kind, Time> last_only_in_archive_;  // Later tables are in memory, if anywhere.
  std::map<std::pair<TableId::Kind, int64_t>, TableId> newest_;  // By kind and detail.
  int64_t version_ = 0;  // Rises whenever a table enters or leaves memory.
  int64_t saves_ = 0;
  std::vector<TableId> changed_;
  size_t bytes_ = 0;
};

}  // namespace wmark
