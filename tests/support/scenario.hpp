#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace wmark::test {

// Times are whole seconds.
struct SampleEvent {
  int64_t time = 0;
  std::optional<int64_t> amount;
  int64_t ingest = 0;
  std::optional<std::string> key;
  std::optional<std::string> user;
  std::string partition;
  std::string id;
  std::optional<int64_t> price;

  [[nodiscard]] std::string line() const;
};

[[nodiscard]] std::string lines_of(const std::vector<SampleEvent>& events);

// In Berlin. The first of these days has 23 hours.
inline constexpr std::array<int64_t, 3> kLocalMidnights{1'774'738'800, 1'774'821'600,
                                                        1'774'908'000};

// A random job, and a random stream for it.
struct Scenario {
  enum class Kind { tumbling, hopping, cumulative, sessions, join };

  static Scenario make(int64_t seed, Kind kind);

  // The flags after the sources. Under `side` they name a --late-out file in `folder`.
  [[nodiscard]] std::string flags(const std::string& folder) const;

  Kind kind = Kind::tumbling;
  int64_t size = 10;    // Or the gap.
  int64_t stride = 10;  // The slide or the step.
  int64_t offset = 0;
  int64_t least = 0;  // A join's range.
  int64_t most = 0;
  bool is_outer = false;
  bool restates_steps = false;
  bool has_groups = false;
  bool has_aggregates = false;  // Sum, min, max and avg of the amount, and distinct users.
  bool has_prices = false;      // With those, the sum and the maximum of a second number.
  bool has_zone = false;        // The events are around the second of `kLocalMidnights`.

  int64_t lateness = 0;
  std::string policy = "update";
  std::optional<int64_t> horizon;
  bool replays = false;
  bool has_partitions = false;
  bool knows_partitions = false;
  std::optional<int64_t> idle_timeout;
  bool dedupes = false;
  std::optional<int64_t> dedupe_within;

  std::vector<SampleEvent> events;
  std::vector<SampleEvent> right_events;
};

}  // namespace wmark::test
