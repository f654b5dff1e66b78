#include "input/kafka/positions.hpp"

#include <fmt/core.h>

namespace wmark {
namespace {

constexpr std::string_view kOffsetPrefix = "kafka:";
constexpr std::string_view kGapPrefix = "kafka-gap:";
constexpr std::string_view kOutagePrefix = "kafka-outage:";

}  // namespace

std::optional<int64_t> next_offset(const SourceHistory& history, const std::string& partition) {
  const SourcePosition* position = history.find(std::string(kOffsetPrefix) + partition, 0);
  return position != nullptr ? std::optional(position->offset) : std::nullopt;
}

void record_next_offset(SourceHistory& history, const std::string& partition, int64_t offset) {
  history.record({.name = std::string(kOffsetPrefix) + partition, .offset = offset});
}

std::string describe_gap(const std::string& partition, int64_t from, int64_t to) {
  if (to > from) {
    return fmt::format("{}: offsets {} to {} were deleted before they were read", partition, from,
                       to - 1);
  }
  return fmt::format("{}: the log no longer reaches offset {}, so it was cut back or made anew",
                     partition, from);
}

void record_gap(SourceHistory& history, const std::string& partition, int64_t from, int64_t to) {
  history.record({std::string(kGapPrefix) + partition, static_cast<uint64_t>(from), to});
}

std::vector<std::string> recorded_gaps(const std::vector<SourcePosition>& positions) {
  std::vector<std::string> gaps;
  for (const SourcePosition& position : positions) {
    if (!position.name.starts_with(kGapPrefix)) continue;
    gaps.push_back(describe_gap(position.name.substr(kGapPrefix.size()),
                                static_cast<int64_t>(position.fingerprint), position.offset));
  }
  return gaps;
}

void record_reachability(SourceHistory& history, const std::string& topic, bool is_reachable) {
  const std::string name = std::string(kOutagePrefix) + topic;
  if (is_reachable && !history.knows_name(name)) return;
  history.record({.name = name, .offset = is_reachable ? 0 : 1});
}

std::vector<std::string> unreachable_topics(const std::vector<SourcePosition>& positions) {
  std::vector<std::string> topics;
  for (const SourcePosition& position : positions) {
    if (position.name.starts_with(kOutagePrefix) && position.offset != 0)
      topics.push_back(position.name.substr(kOutagePrefix.size()));
  }
  return topics;
}

}  // namespace wmark
