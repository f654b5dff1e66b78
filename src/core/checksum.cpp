#include "core/checksum.hpp"

#include <isa-l/crc64.h>

namespace wmark {

uint64_t checksum(std::string_view bytes, uint64_t before) {
  // ISA-L picks its implementation in the first call, which must not race with another.
  [[maybe_unused]] static const uint64_t kFirstCall = crc64_ecma_refl(0, nullptr, 0);
  return crc64_ecma_refl(before, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

}  // namespace wmark
