#pragma once

#include <cstddef>
#include <cstdint>

#include "core/key.hpp"

// Every key belongs to one of a fixed number of key groups, and a shard owns a range of those.
// Saved state is by key and names no shard, so a job may resume with any number of them.
namespace wmark {

inline constexpr size_t kKeyGroups = 256;

// HashIndex takes the low half of the same hash, so a shard's tables still fill evenly.
[[nodiscard, gnu::always_inline]] inline uint8_t key_group_of(const Key& key) {
  return static_cast<uint8_t>(Key::Hash{}(key) >> 56);
}

[[nodiscard]] inline size_t shard_of(uint8_t key_group, size_t shards) {
  return key_group * shards / kKeyGroups;
}

}  // namespace wmark
