#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace wmark {

// In-place MSD radix sort on the 64-bit ranks from `rank_of`. `less` sorts small ranges and ties,
// and must agree with the ranks. A comparison sort would mispredict every other branch.
template <typename T, typename RankOf, typename Less = std::less<>>
void radix_sort(std::span<T> items, RankOf rank_of, Less less = {}) {
  constexpr size_t kFewest = 24;
  constexpr int kMostBits = 11;
  uint64_t differing = 0;
  if (items.size() >= kFewest) {
    for (const T& item : items) differing |= rank_of(item) ^ rank_of(items[0]);
  }
  if (differing == 0) {
    std::sort(items.begin(), items.end(), less);
    return;
  }
  const int bits = std::min(static_cast<int>(std::bit_width(items.size())), kMostBits);
  const int shift = std::max(static_cast<int>(std::bit_width(differing)) - bits, 0);
  const auto digit_of = [&](const T& item) { return rank_of(item) >> shift & ((1U << bits) - 1); };

  struct Pile {
    size_t next = 0;
    size_t end = 0;
  };
  std::vector<Pile> piles(size_t{1} << bits);
  for (const T& item : items) ++piles[digit_of(item)].end;
  std::vector<Pile*> used;
  for (size_t begin = 0; Pile& pile : piles) {
    if (pile.end == 0) continue;
    pile = {begin, begin + pile.end};
    begin = used.emplace_back(&pile)->end;
  }
  // Each swap puts one item in its pile. Displaced items wait for the next pass, so that no swap
  // depends on the previous one.
  for (std::vector<Pile*> unfinished = used; !unfinished.empty();) {
    for (const Pile* pile : unfinished) {
      for (size_t at = pile->next, end = pile->end; at < end; ++at) {
        std::swap(items[at], items[piles[digit_of(items[at])].next++]);
      }
    }
    std::erase_if(unfinished, [](const Pile* pile) { return pile->next == pile->end; });
  }
  for (size_t begin = 0; const Pile* pile : used) {
    if (pile->end - begin > 1) radix_sort(items.subspan(begin, pile->end - begin), rank_of, less);
    begin = pile->end;
  }
}

}  // namespace wmark
