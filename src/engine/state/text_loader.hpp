#pragma once

#include "engine/state/state_table.hpp"

namespace wmark {

// Prefetches texts from several tables. Each text is three dependent cache misses away (index, row,
// bytes), so each step is issued for all requests before the next step.
class TextLoader {
 public:
  // The table may be null, and must not change before `load`.
  [[gnu::always_inline]] void ask(const StateTable* table, const Key& key) {
    if (table == nullptr || table->fits_cache()) return;
    const uint32_t hash = HashIndex::hash_of(key);
    table->keys()->index().prefetch_place(hash);
    asked_.push_back({table, hash});
  }

  void load() {
    for (Asked& asked : asked_) {
      asked.row = asked.table->keys()->index().guess(asked.hash);
      prefetch(&asked.table->key(asked.row));
      asked.table->prefetch_row(asked.row);
    }
    for (const Asked& asked : asked_) asked.table->prefetch_text(asked.row);
    asked_.truncate(0);
  }

 private:
  struct Asked {
    const StateTable* table = nullptr;
    uint32_t hash = 0;
    StateTable::Index row = 0;
  };

  LargeVector<Asked> asked_;
};

}  // namespace wmark
