#include "engine/old_ids.hpp"

#include <algorithm>
#include <array>

#include "core/checksum.hpp"

namespace wmark {
namespace {

// Filters are saved, so the hash must be the same in every build.
BloomFilter::Probe probe_for(const Key& value) {
  return BloomFilter::Probe(checksum(value.text()));
}

TableId filter_of(const TableId& lot) { return {TableId::Kind::seen_values, lot.time, lot.detail}; }

}  // namespace

void OldIds::add(std::span<const SeenId> ids, Time from, Time to, size_t count) {
  // The ids left in the Deduplicator expire after `to`, so the table's id is unique.
  Lot lot{{TableId::Kind::old_ids, to, detail_}, BloomFilter(count)};
  StateTable table(1);
  table.reserve(count);
  constexpr size_t kLookAhead = 16;
  for (size_t at = 0; at < ids.size(); ++at) {
    if (at + kLookAhead < ids.size()) {
      const Key& ahead = ids[at + kLookAhead].value;
      table.keys()->index().prefetch_place(HashIndex::hash_of(ahead));
      lot.filter.prefetch_word(probe_for(ahead));
    }
    const auto& [value, expiry] = ids[at];
    if (expiry <= from || expiry > to) continue;
    table.change(table.find_or_add(value, std::array{Decimal()}))[0] = in_seconds(to - expiry);
    lot.filter.add(probe_for(value));
  }
  tables_.adopt(lot.table, std::move(table));
  bytes_ += lots_.emplace_back(std::move(lot)).filter.bytes().size();
}

Time OldIds::expiry_of(const Key& value) {
  const BloomFilter::Probe probe = probe_for(value);
  for (auto lot = lots_.rbegin(); lot != lots_.rend(); ++lot) {
    if (!lot->filter.may_have(probe)) continue;
    const ConstCells age = tables_.read(lot->table, value, 1);
    if (!age.empty()) return lot->table.time - in_microseconds(age[0]);
  }
  return kNoTime;
}

void OldIds::look_ahead(const Key& value) const {
  const BloomFilter::Probe probe = probe_for(value);
  for (const Lot& lot : lots_) lot.filter.prefetch_word(probe);
}

void OldIds::forget_through(Time expiry) {
  const auto has_expired = [&](const Lot& lot) {
    if (lot.table.time > expiry) return false;
    if (lot.is_saved) forgotten_.push_back(filter_of(lot.table));
    bytes_ -= lot.filter.bytes().size();
    return true;
  };
  if (std::erase_if(lots_, has_expired) > 0) tables_.free_through(TableId::Kind::old_ids, expiry);
}

void OldIds::save(OpenChanges& changes) {
  for (const TableId& filter : std::exchange(forgotten_, {})) changes.dropped.push_back(filter);
  for (Lot& lot : lots_) {
    if (!std::exchange(lot.is_saved, true))
      changes.appended.push_back({filter_of(lot.table), 0, lot.filter.bytes()});
  }
}

void OldIds::restore(const SavedRows& filter) {
  lots_.push_back({{TableId::Kind::old_ids, filter.table.time, filter.table.detail},
                   BloomFilter(filter.rows),
                   true});
  bytes_ += filter.rows.size();
}

}  // namespace wmark
