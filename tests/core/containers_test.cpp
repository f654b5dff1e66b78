#include <gtest/gtest.h>

#include <numeric>

#include "core/digits.hpp"
#include "core/key.hpp"
#include "core/large_memory.hpp"
#include "core/radix_sort.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

TEST(RadixSort, AgreesWithComparing) {
  Random random(1);
  for (const size_t size : {0U, 1U, 23U, 24U, 500U, 9000U}) {
    for (const int bits : {0, 3, 20, 64}) {
      std::vector<std::pair<uint64_t, size_t>> items(size);
      for (auto& [rank, tie] : items) {
        rank = bits == 0 ? 7 : random.below(~size_t{0}) >> (64 - bits) << random.pick({0, 0, 9});
        tie = random.below(4);
      }
      auto expected = items;
      std::ranges::sort(expected);
      radix_sort(std::span(items), [](const auto& item) { return item.first; });
      ASSERT_EQ(items, expected) << size << " of " << bits << " bits";
    }
  }
}

TEST(LargeVectors, KeepTheirValuesAsTheyGrowIntoHugePages) {
  constexpr size_t kCount = 900'000;
  LargeVector<size_t> values;
  while (values.size() < kCount) {
    const size_t first = values.size();
    size_t* const added = values.extend(1000);
    std::iota(added, added + 1000, first);
  }
  const LargeVector<size_t> copy = values;
  values = {};
  for (size_t at = 0; at < kCount; at += 499) ASSERT_EQ(copy[at], at);
}

TEST(Digits, AreWrittenAsTheLibraryDoes) {
  Random random(2);
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t value = random.below(~size_t{0}) >> random.below(64);
    std::array<char, 32> text{};
    ASSERT_EQ(std::string(text.data(), write_digits(text.data(), value)), std::to_string(value));
  }
}

TEST(Digits, AreRightForEveryEntryOfTheirTable) {
  for (uint64_t value = 0; value < 20'000; ++value) {
    std::array<char, 32> text{};
    ASSERT_EQ(std::string(text.data(), write_digits(text.data(), value)), std::to_string(value));
  }
}

TEST(Keys, AreTheSameHoweverTheyAreRead) {
  const std::string text = "abcdefghijklmnopqrstuvwxyz";
  for (size_t size = 0; size < 18; ++size) {
    const std::string_view start(text.data(), size);
    EXPECT_EQ(Key::of_padded(start), Key(start)) << size;
    for (size_t at = 0; at <= size; ++at) {
      const std::string padded = std::string(start.substr(at)) + std::string(8, '\0');
      EXPECT_EQ(Key(start).bytes_from(at), __builtin_bswap64(load_word(padded.data())));
    }
  }
}

}  // namespace
}  // namespace wmark::test
