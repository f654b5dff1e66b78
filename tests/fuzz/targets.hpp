#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/random.hpp"

// Properties that hold for any bytes. libFuzzer searches for a counter-example; the ordinary tests
// try seeded samples.
namespace wmark::test {

struct FuzzTarget {
  std::string_view name;
  void (*check)(std::string_view input);  // Throws if the property fails.
  std::string (*sample)(Random& random);  // Input that is valid, or nearly.
};

extern const FuzzTarget kCsvTarget, kDecimalTarget, kDurationTarget, kJsonTarget, kTimeTarget;
inline constexpr std::array kFuzzTargets{&kCsvTarget, &kDecimalTarget, &kDurationTarget,
                                         &kJsonTarget, &kTimeTarget};

inline void require(bool holds, std::string_view property, std::string_view text = "") {
  if (!holds) throw std::logic_error("untrue: " + std::string(property) + ": " + std::string(text));
}

// Replaces, adds or removes one byte.
inline void mutate(Random& random, std::string& text, std::string_view alphabet) {
  const size_t at = random.below(text.size() + 1);
  const size_t removed = random.below(2);
  const size_t added = random.one_in(3) ? 0 : 1;
  text.replace(at, removed, added, alphabet[random.below(alphabet.size())]);
}

}  // namespace wmark::test
