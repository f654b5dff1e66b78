#pragma once

namespace wmark {

// Prefetches a cache line. GCC treats a loop or function that only prefetches as dead code; the
// empty asm statement stops it from being removed.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace wmark
