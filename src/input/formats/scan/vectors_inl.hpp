// What the scans share. Highway includes it once for each instruction set.
#if defined(WMARK_VECTORS_INCLUDED) == defined(HWY_TARGET_TOGGLE)
#ifdef WMARK_VECTORS_INCLUDED
#undef WMARK_VECTORS_INCLUDED
#else
#define WMARK_VECTORS_INCLUDED
#endif

#include <hwy/highway.h>

#include <array>
#include <string_view>

// Highway's own dispatch lives in libhwy, which in version 1.0 spends 4 ms calibrating a timer
// when it loads: longer than wm takes for a small file.
#if HWY_ARCH_X86 && (HWY_TARGETS & HWY_AVX2)
#define WMARK_BEST(function)                                        \
  (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") \
       ? N_AVX2::function                                           \
       : HWY_STATIC_DISPATCH(function))
#else
#define WMARK_BEST(function) HWY_STATIC_DISPATCH(function)
#endif

HWY_BEFORE_NAMESPACE();
namespace wmark::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr size_t kChunk = 64;

inline constexpr size_t kHalfChunk = 32;
inline constexpr hn::CappedTag<int8_t, kHalfChunk> kTag;

HWY_INLINE auto load(const char* bytes) {
  return hn::LoadU(kTag, reinterpret_cast<const int8_t*>(bytes));
}
HWY_INLINE auto repeat(int byte) { return hn::Set(kTag, static_cast<int8_t>(byte)); }

// A bit for each of `Size` bytes. `test(offset)` gives a mask for a vector's worth of them.
template <size_t Size, typename Test>
HWY_INLINE uint64_t bits_where(Test test) {
  uint64_t found = 0;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < Size; offset += hn::Lanes(kTag)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(kTag, test(offset), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << offset;
  }
  return found;
}

HWY_INLINE uint64_t find_in_chunk(const char* chunk, char byte) {
  return bits_where<kChunk>([=](size_t at)
                                HWY_ATTR { return hn::Eq(load(chunk + at), repeat(byte)); });
}

// Calls `visit(chunk, offset, size)`. A short last chunk is padded with zeros.
template <typename Visit>
HWY_INLINE void for_each_chunk(std::string_view text, size_t from, Visit visit) {
  // The processor's own prefetching stops at the end of each page of a mapped file.
  constexpr size_t kPrefetchDistance = 2048;
  for (; from + kChunk <= text.size(); from += kChunk) {
    __builtin_prefetch(text.data() + from + kPrefetchDistance);
    visit(text.data() + from, from, kChunk);
  }
  if (from == text.size()) return;
  std::array<char, kChunk> last{};
  visit(last.data(), from, text.copy(last.data(), kChunk, from));
}

// Each bit becomes the parity of the bits up to and including it.
HWY_INLINE uint64_t running_parity(uint64_t bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

}  // namespace wmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
