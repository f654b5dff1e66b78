#include <gtest/gtest.h>

#include "fuzz/targets.hpp"

namespace wmark::test {
namespace {

TEST(FuzzTargets, HoldOnSeededSamples) {
  for (const FuzzTarget* target : kFuzzTargets) {
    for (int seed = 0; seed < scaled(4000); ++seed) {
      Random random(seed);
      const std::string input = target->sample(random);
      ASSERT_NO_THROW(target->check(input)) << target->name << ", seed " << seed << ":\n" << input;
    }
  }
}

}  // namespace
}  // namespace wmark::test
