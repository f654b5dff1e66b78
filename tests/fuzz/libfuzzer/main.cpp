// Fuzzes the target that $WMARK_FUZZ names. Without one, it lists them.

#include <cstdlib>
#include <iostream>

#include "fuzz/targets.hpp"

namespace {
const wmark::test::FuzzTarget* chosen = nullptr;
}

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t capacity);

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("WMARK_FUZZ");
  for (const auto* target : wmark::test::kFuzzTargets) {
    if (name == nullptr) std::cout << target->name << '\n';
    if (name != nullptr && target->name == name) chosen = target;
  }
  if (chosen == nullptr) std::exit(name == nullptr ? 0 : 2);
  return 0;
}

// Fresh samples take the place of a seed corpus.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t capacity, unsigned seed) {
  if (seed % 16 != 0) return LLVMFuzzerMutate(data, size, capacity);
  wmark::test::Random random(seed);
  return chosen->sample(random).copy(data, capacity);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen->check({data, size});
  return 0;
}
