#include "engine/state/sealed_tables.hpp"

#include <algorithm>
#include <utility>

namespace wmark {
namespace {

SavedRows saved_rows_of(const TableId& id, StateTable& table) {
  return {id, table.width(), table.save(true)};
}

}  // namespace

SealedTables::Entry* SealedTables::hold(const TableId& id, StateTable table, bool is_whole) {
  Entry* const held = &tables_.add(id, {std::move(table), is_whole});
  ++version_;
  by_age_.push_back(id);
  recount(held->second);
  return held;
}

void SealedTables::refresh(Bookmark& table) {
  Entry* const held = tables_.find(table.id_);
  table.whole_ = held != nullptr && held->second.is_whole ? &held->second : nullptr;
  table.is_absent_ = held == nullptr && !may_be_archived(table.id_);
  table.version_ = version_;
}

void SealedTables::adopt(const TableId& id, StateTable table) {
  note_change(hold(id, std::move(table), true));
}

void SealedTables::recount(Held& held) {
  bytes_ -= held.bytes;
  held.bytes = held.table.bytes();
  bytes_ += held.bytes;
}

void SealedTables::note_change(Entry* held) {
  held->second.is_in_use = true;
  if (std::exchange(held->second.needs_save, saves_ + 1) <= saves_) changed_.push_back(held->first);
}

StateTable::Index SealedTables::locate(Entry*& held, const TableId& id, const Key& key,
                                       size_t width) {
  held = tables_.find(id);
  if (held != nullptr) {
    const StateTable::Index row = held->second.table.find(key);
    if (row != StateTable::kAbsent || held->second.is_whole) return row;
  }
  const auto saved = may_be_archived(id) ? archive_->find(id, key.text()) : std::nullopt;
  if (!saved) return StateTable::kAbsent;
  if (held == nullptr) held = hold(id, StateTable(width), false);
  const StateTable::Index row = held->second.table.load_row(key, *saved);
  recount(held->second);
  return row;
}

ConstCells SealedTables::read(const TableId& id, const Key& key, size_t width) {
  Entry* held = nullptr;
  const StateTable::Index row = locate(held, id, key, width);
  return row == StateTable::kAbsent ? ConstCells() : held->second.table.read(row);
}

std::string_view SealedTables::read_text(const TableId& id, const Key& key) {
  Entry* held = nullptr;
  const StateTable::Index row = locate(held, id, key, StateTable::kHoldsTexts);
  return row == StateTable::kAbsent ? std::string_view() : held->second.table.read_text(row);
}

Cells SealedTables::change(const TableId& id, const Key& key, ConstCells fresh) {
  const auto [held, row] = row_to_change(id, key, fresh);
  return held->table.change(row);
}

std::pair<SealedTables::Held*, StateTable::Index> SealedTables::row_to_change(const TableId& id,
                                                                              const Key& key,
                                                                              ConstCells fresh) {
  Entry* held = tables_.find(id);
  const bool is_whole = held != nullptr && held->second.is_whole;
  StateTable::Index row = is_whole ? StateTable::kAbsent : locate(held, id, key, fresh.size());
  if (row == StateTable::kAbsent) row = find_or_add(held, id, key, fresh);
  note_change(held);
  return {&held->second, row};
}

Cells SealedTables::overwrite(const TableId& id, const Key& key, ConstCells fresh) {
  Entry* held = tables_.find(id);
  const StateTable::Index row = find_or_add(held, id, key, fresh);
  note_change(held);
  return held->second.table.change(row);
}

StateTable::Index SealedTables::find_or_add(Entry*& held, const TableId& id, const Key& key,
                                            ConstCells fresh) {
  if (held == nullptr) held = hold(id, new_table(id, fresh.size()), !may_be_archived(id));
  StateTable& table = held->second.table;
  const StateTable::Index row = table.find_or_add(key, fresh);
  if (row + 1 == table.size()) recount(held->second);
  return row;
}

// The newest table of a series is likely to grow as large as the one before.
StateTable SealedTables::new_table(const TableId& id, size_t width) {
  StateTable table(width);
  TableId& newest = newest_[{id.kind, id.detail}];
  if (id.time <= newest.time) return table;
  if (const StateTable* before = peek(std::exchange(newest, id))) table.reserve_like(*before);
  return table;
}

bool SealedTables::may_be_archived(const TableId& id) {
  if (archive_ == nullptr) return false;
  const auto [last, is_first_asking] = last_only_in_archive_.try_emplace(id.kind);
  if (is_first_asking) last->second = archive_->last_time_of(id.kind);
  return id.time <= last->second;
}

void SealedTables::free_through(TableId::Kind kind, Time time) {
  for (const Entry* held = nullptr;
       (held = tables_.first_from({kind, kNoTime, kNoTime})) != nullptr &&
       held->first.time <= time;) {
    bytes_ -= tables_.take(held->first).bytes;
    ++version_;
  }
  freed_[kind] = time;

  const auto is_gone = [&](const TableId& id) { return tables_.find(id) == nullptr; };
  if (by_age_.size() > 2 * tables_.size()) std::erase_if(by_age_, is_gone);
  if (changed_.size() > 2 * tables_.size()) std::erase_if(changed_, is_gone);
}

SealedChanges SealedTables::save() {
  SealedChanges changes;
  std::ranges::sort(changed_);
  for (const TableId& id : std::exchange(changed_, {})) {
    Entry* const held = tables_.find(id);
    if (held == nullptr) continue;
    changes.merged.push_back(saved_rows_of(id, held->second.table));
  }
  changes.freed_through = take_freed();
  ++saves_;
  return changes;
}

std::vector<TableId> SealedTables::take_freed() {
  std::vector<TableId> freed;
  for (const auto& [kind, time] : std::exchange(freed_, {})) freed.push_back({kind, time});
  return freed;
}

template <typename MayGo, typename Take>
void SealedTables::let_go(size_t bytes, MayGo may_go, Take take) {
  for (size_t left = 2 * by_age_.size(); left > 0 && !by_age_.empty() && bytes_ > bytes; --left) {
    const TableId id = by_age_.front();
    by_age_.pop_front();
    Entry* const held = tables_.find(id);
    if (held == nullptr) continue;
    if (std::exchange(held->second.is_in_use, false) || !may_go(held->second)) {
      by_age_.push_back(id);
      continue;
    }
    if (!may_be_archived(id)) last_only_in_archive_[id.kind] = id.time;
    bytes_ -= held->second.bytes;
    ++version_;
    take(id, tables_.take(id).table);
  }
}

void SealedTables::shrink_to(size_t bytes, int64_t saves_in_flight) {
  const auto is_saved = [&](const Held& held) {
    return held.needs_save <= saves_ - saves_in_flight;
  };
  let_go(bytes, is_saved, [](const TableId&, StateTable&&) {});
}

EvictedTables SealedTables::evict_to(size_t bytes) {
  EvictedTables evicted{.changes = {.freed_through = take_freed()}};
  let_go(
      bytes, [](const Held&) { return true; },
      [&](const TableId& id, StateTable&& table) {
        // Shared keys are not thread-safe, so such a table is serialized here.
        if (table.keys().use_count() > 1) {
          evicted.changes.merged.push_back(saved_rows_of(id, table));
        } else {
          evicted.unsaved.emplace_back(id, std::move(table));
        }
      });
  changed_.clear();
  return evicted;
}

}  // namespace wmark
