#pragma once

#include <span>
#include <vector>

#include "engine/state/bloom_filter.hpp"
#include "engine/state/sealed_tables.hpp"

namespace wmark {

struct SeenId {
  Key value;
  Time expiry = 0;  // The id expires when the watermark reaches this time.
};

// The ids that a Deduplicator has evicted. Each lot of ids is an immutable sealed table that goes
// to disk. The lot's Bloom filter stays in memory, so a new id seldom costs a disk read.
class OldIds {
 public:
  // `detail` is the TableId::detail of the saved tables and filters.
  OldIds(SealedTables& tables, int64_t detail) : tables_(tables), detail_(detail) {}

  [[nodiscard]] bool empty() const { return lots_.empty(); }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // Makes a lot of the `ids` that expire in (from, to]. `count` is how many do.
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
