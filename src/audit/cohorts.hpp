#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <tuple>
#include <vector>

#include "core/key.hpp"
#include "core/totals.hpp"

namespace wmark {

// Keeps a `Tally` for each cohort: the events that share a key. They are numbered as first seen.
template <typename Tally>
class Cohorts {
 public:
  struct Entry {
    std::string key;
    Tally tally;
  };

  uint32_t number_of(const Key& key) {
    if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
    const auto number = static_cast<uint32_t>(entries_.size());
    numbers_.emplace(key.kept_in(arena_), number);
    entries_.push_back({std::string(key.text()), {}});
    return number;
  }

  Tally& operator[](uint32_t number) { return entries_[number].tally; }
  Tally& operator[](const Key& key) { return (*this)[number_of(key)]; }

  [[nodiscard]] std::vector<Entry>& entries() { return entries_; }

 private:
  Arena arena_;
  absl::flat_hash_map<Key, uint32_t, Key::Hash> numbers_;
  std::vector<Entry> entries_;
};

// How one cohort fared.
struct CohortOutcome {
  std::string key;
  int64_t events = 0;
  Totals late;

  // By late share, then by the number of late events.
  [[nodiscard]] bool is_worse_than(const CohortOutcome& other) const {
    const Int128 share = Int128{late.events} * other.events;
    const Int128 other_share = Int128{other.late.events} * events;
    return std::tie(share, late.events, other.key) > std::tie(other_share, other.late.events, key);
  }
};

}  // namespace wmark
