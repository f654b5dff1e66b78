#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "core/decimal.hpp"
#include "core/digits.hpp"
#include "core/prefetch.hpp"

namespace wmark {

// A blocked Bloom filter: all of a hash's bits are in one word, so a test costs one cache miss. The
// false positive rate is about 0.1%. `bytes()` is the serialized form.
class BloomFilter {
 public:
  // A hash's position and bit mask. Computed once, it serves for any filter.
  struct Probe {
    explicit Probe(uint64_t hash) : place(hash * 0x9E3779B97F4A7C15) {
      const uint64_t mixed = (place ^ place >> 32) * 0xD6E8FEB86659FD93;
      for (int shift = 58; shift >= 22; shift -= 6) bits |= uint64_t{1} << (mixed >> shift & 63);
    }
    uint64_t place;
    uint64_t bits = 0;
  };

  explicit BloomFilter(size_t count) : bytes_((count * kBytesPerHash / 8 + 1) * 8, '\0') {}
  explicit BloomFilter(std::string saved) : bytes_(std::move(saved)) {}

  void add(const Probe& probe) {
    const uint64_t word = load_word(&bytes_[offset_of(probe)]) | probe.bits;
    std::memcpy(&bytes_[offset_of(probe)], &word, sizeof word);
  }
  [[nodiscard]] bool may_have(const Probe& probe) const {
    return (load_word(&bytes_[offset_of(probe)]) & probe.bits) == probe.bits;
  }
  void prefetch_word(const Probe& probe) const { prefetch(&bytes_[offset_of(probe)]); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  static constexpr size_t kBytesPerHash = 3;

  [[nodiscard]] size_t offset_of(const Probe& probe) const {
    return static_cast<size_t>(UInt128{probe.place} * (bytes_.size() / 8) >> 64) * 8;
  }

  std::string bytes_;
};

}  // namespace wmark
