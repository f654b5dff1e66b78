#pragma once

namespace wmark {

// Starts loading the part of an Abseil table where `key` would be. GCC takes a function that only
// prefetches for one with no effect, and drops the call; the empty statement keeps it.
template <typename Table, typename Key>
[[gnu::flatten]] void prefetch_in(const Table& table, const Key& key) {
  table.prefetch(key);
  asm volatile("");
}

}  // namespace wmark
