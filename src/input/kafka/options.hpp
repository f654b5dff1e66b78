#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"
#include "kafka/address.hpp"

namespace wmark {

inline constexpr std::string_view kPartitionField = "@partition";

struct KafkaOptions {
  KafkaSettings settings;
  std::optional<Time> start;  // For a job that has no offsets yet.
  bool stops_at_end = true;
  // Whether a finite run may stop at an open transaction. That is safe if it seals nothing early
  // and a later run reads on.
  bool may_stop_short = false;
  bool accepts_gaps = false;
  bool republishes = false;     // The output topic is to be made equal to the ledger.
  std::string partition_field;  // Of --partition-by. With @partition or @file, each cursor is a
                                // partition of the watermark.
};

// How much of a topic's partition is still to be read.
struct Backlog {
  std::string partition;
  int64_t offsets = 0;
};

}  // namespace wmark
