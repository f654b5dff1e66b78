#include "input/formats/scan/byte_count.hpp"

#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/formats/scan/byte_count.cpp"
#include <hwy/foreach_target.h>

#include "input/formats/scan/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace wmark::HWY_NAMESPACE {

size_t count_byte(std::string_view text, char byte) {
  size_t count = 0;
  for_each_chunk(text, 0, [&](const char* chunk, size_t, size_t) HWY_ATTR {
    count += static_cast<size_t>(std::popcount(find_in_chunk(chunk, byte)));
  });
  return count;
}

}  // namespace wmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace wmark {

size_t count_byte(std::string_view text, char byte) { return WMARK_BEST(count_byte)(text, byte); }

}  // namespace wmark

#endif
