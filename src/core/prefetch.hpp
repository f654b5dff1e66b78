#pragma once

namespace wmark {

// Starts loading memory. GCC takes a loop or function that only prefetches for one with no effect,
// and drops it; the empty statement keeps it.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace wmark
