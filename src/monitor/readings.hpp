#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/counters.hpp"
#include "engine/partitions.hpp"
#include "input/kafka/options.hpp"
#include "monitor/histogram.hpp"

namespace wmark {

// Caps the cardinality of the partition label.
inline constexpr size_t kMostLabelledPartitions = 64;

// A job at one moment.
struct Readings {
  Duration taken_at = kNoTime;  // On the steady clock.
  Time replay_clock = kNoTime;
  Time watermark = kNoTime;
  Duration lateness = 0;
  Time lateness_until = kNever;
  Counters counters;
  bool is_source_reachable = true;
  bool is_output_up = true;
  size_t held_back_files = 0;

  std::vector<Partition> partitions;  // The first that were seen.
  std::array<int64_t, 3> partitions_by_state{};
  Time silence_clock = 0;
  std::vector<Backlog> backlogs;  // Also capped at kMostLabelledPartitions.
  int64_t total_backlog = 0;

  int64_t open_windows = 0;
  size_t open_bytes = 0;
  int64_t seals = 0;
  std::array<int64_t, 3> corrections_by_cause{};
  DurationHistogram delivery_lag;
  DurationHistogram processing_delay;
};

struct CommitReadings {
  Time last_at = kNoTime;
  DurationHistogram lengths;
};

// In Prometheus's text format.
[[nodiscard]] std::string metrics_text(const Readings& readings, const CommitReadings& commits);

}  // namespace wmark
