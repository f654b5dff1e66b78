#pragma once

#include <span>
#include <vector>

#include "engine/state/bloom_filter.hpp"
#include "engine/state/sealed_tables.hpp"

namespace wmark {

struct SeenId {
  Key value;
  Time expiry = 0;  // When the watermark gets here, it is no longer recent.
};

// The ids that a Deduplicator has moved out. Each lot is a sealed table, which is written once and
// goes to disk. Its filter stays in memory, so a new id seldom costs a read.
class OldIds {
 public:
  // Its tables and filters are saved under this `detail`.
  OldIds(SealedTables& tables, int64_t detail) : tables_(tables), detail_(detail) {}

  [[nodiscard]] bool empty() const { return lots_.empty(); }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // Takes those of `ids` that expire after `from` and by `to`, which are `count` many.
  void add(std::span<const SeenId> ids, Time from, Time to, size_t count);
  [[nodiscard]] Time expiry_of(const Key& value);  // The latest, or kNoTime.
  void look_ahead(const Key& value) const;
  void forget_through(Time expiry);

  void save(OpenChanges& changes);
  void restore(const SavedRows& filter);

 private:
  struct Lot {
    TableId table;
    BloomFilter filter;
    bool is_saved = false;
  };

  SealedTables& tables_;
  int64_t detail_;
  std::vector<Lot> lots_;  // By their times.
  std::vector<TableId> forgotten_;
  size_t bytes_ = 0;
};

}  // namespace wmark
