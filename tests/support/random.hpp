#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace wmark::test {

[[nodiscard]] bool is_sanitized();

// A number of rounds or events: a tenth of it under sanitizers, which run that much slower.
[[nodiscard]] inline int scaled(int count) { return is_sanitized() ? (count + 9) / 10 : count; }

// The same choices from the same seed, with any standard library.
class Random {
 public:
  explicit Random(int64_t seed) : engine_(static_cast<uint64_t>(seed)) {}

  // Both ends are included.
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(engine_() % static_cast<uint64_t>(most - least + 1));
  }
  size_t below(size_t count) { return engine_() % count; }
  bool one_in(size_t count) { return below(count) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace wmark::test
