#include "input/kafka/positions.hpp"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/checksum.hpp"
#include "core/serial.hpp"
#include "core/text.hpp"
#include "input/position_encoding.hpp"

namespace wmark {
namespace {

constexpr std::string_view kOffsetPrefix = "kafka:";
constexpr std::string_view kIdentityPrefix = "kafka-topic:";
constexpr std::string_view kStartPrefix = "kafka-start:";
constexpr std::string_view kGapPrefix = "kafka-gap:";
constexpr std::string_view kOutagePrefix = "kafka-outage:";

PositionKey key_for(std::string_view prefix, const std::string& source, uint64_t number = 0) {
  return {std::string(prefix) + source, number};
}

PartitionProgress progress_in(const SourcePosition& position) {
  const PositionBody body = body_of(position);
  const auto [next, unused, last_checksum] = body.numbers;
  PartitionProgress progress{.next = next};
  if (body.detail.empty()) {
    if (next > 0) {
      progress.records.reset();
      progress.stamps.add_all_before(wall_clock());
      progress.are_stamps_guessed = true;
    }
    return progress;
  }
  SerialReader in(body.detail);
  progress.records = in.integer();
  if (progress.records < 0) progress.records.reset();
  progress.passed_over = in.integer();
  if (const int64_t last = in.integer(); last >= 0)
    progress.last = {last, static_cast<uint64_t>(last_checksum)};
  progress.stamps = StampSet::restored(in);
  progress.overlap = StampSet::restored(in);
  return progress;
}

std::string gap_in(const SourcePosition& position) {
  const PositionBody body = body_of(position);
  if (!body.detail.empty()) return body.detail;
  // Format 1 kept where reading was and where it went on.
  const std::string partition = position.key.name.substr(kGapPrefix.size());
  const auto from = static_cast<int64_t>(position.key.number);
  const int64_t to = body.numbers[0];
  if (to > from) return describe_deletion(partition, from, to);
  return fmt::format("{}: the log no longer reached offset {}, and was read again from offset {}",
                     partition, from, to);
}

std::string topic_of(const std::string& partition) {
  return partition.substr(0, partition.find('/'));
}

}  // namespace

std::string name_of_partition(const std::string& topic, size_t number) {
  return fmt::format("{}/{}", topic, number);
}

std::optional<PartitionProgress> find_progress(const SourceHistory& history,
                                               const std::string& partition) {
  const SourcePosition* position = history.find(key_for(kOffsetPrefix, partition));
  return position != nullptr ? std::optional(progress_in(*position)) : std::nullopt;
}

void record_progress(SourceHistory& history, const std::string& partition,
                     const PartitionProgress& progress) {
  const uint64_t last_checksum = progress.last ? progress.last->checksum : 0;
  PositionBody body{{progress.next, 1, static_cast<int64_t>(last_checksum)}};
  SerialWriter out(body.detail);
  out.integer(progress.records.value_or(-1));
  out.integer(progress.passed_over);
  out.integer(progress.last ? progress.last->offset : -1);
  progress.stamps.save(out);
  progress.overlap.save(out);
  history.record(encode_position(key_for(kOffsetPrefix, partition), body));
}

TopicIdentity find_identity(const SourceHistory& history, const std::string& topic) {
  const SourcePosition* position = history.find(key_for(kIdentityPrefix, topic));
  if (position == nullptr) return {};
  const PositionBody body = body_of(*position);
  SerialReader in(body.detail);
  return {std::string(in.text()), std::string(in.text())};
}

void record_identity(SourceHistory& history, const std::string& topic,
                     const TopicIdentity& identity) {
  PositionBody body;
  SerialWriter out(body.detail);
  out.text(identity.cluster_id);
  out.text(identity.topic_id);
  history.record(encode_position(key_for(kIdentityPrefix, topic), body));
}

std::optional<Time> settle_start(SourceHistory& history, const std::string& topic,
                                 std::optional<Time> given) {
  if (find_progress(history, name_of_partition(topic, 0))) return std::nullopt;
  const PositionKey key = key_for(kStartPrefix, topic);
  if (const SourcePosition* recorded = history.find(key)) return body_of(*recorded).numbers[0];
  if (given) history.record(encode_position(key, PositionBody::of_number(*given)));
  return given;
}

std::string describe_deletion(const std::string& partition, int64_t from, int64_t to) {
  return fmt::format("{}: offsets {} to {} were deleted before they were read", partition, from,
                     to - 1);
}

std::string describe_passed_over(int64_t offsets) {
  return fmt::format("passed over {} that may have been counted before the log changed",
                     count_of(offsets, "record"));
}

void record_gap(SourceHistory& history, const std::string& source, const std::string& description) {
  history.record(encode_position(key_for(kGapPrefix, source, checksum(description)),
                                 PositionBody::of_detail(description)));
}

std::vector<std::string> recorded_gaps(const std::vector<SourcePosition>& positions) {
  std::vector<std::string> gaps;
  for (const SourcePosition& position : positions) {
    if (position.key.name.starts_with(kGapPrefix)) gaps.push_back(gap_in(position));
  }
  return gaps;
}

void record_reachability(SourceHistory& history, const std::string& topic, bool is_reachable) {
  const PositionKey key = key_for(kOutagePrefix, topic);
  if (is_reachable && history.find(key) == nullptr) return;
  history.record(encode_position(key, PositionBody::of_number(is_reachable ? 0 : 1)));
}

std::vector<std::string> unreachable_topics(const std::vector<SourcePosition>& positions) {
  std::vector<std::string> topics;
  for (const SourcePosition& position : positions) {
    if (position.key.name.starts_with(kOutagePrefix) && body_of(position).numbers[0] != 0)
      topics.push_back(position.key.name.substr(kOutagePrefix.size()));
  }
  return topics;
}

std::vector<SourceSummary> summarize_partitions(const std::vector<SourcePosition>& positions) {
  const std::vector<std::string> unreachable = unreachable_topics(positions);
  std::multimap<std::string, std::string> gaps;
  for (const SourcePosition& position : positions) {
    if (position.key.name.starts_with(kGapPrefix))
      gaps.emplace(position.key.name.substr(kGapPrefix.size()), gap_in(position));
  }
  std::vector<SourceSummary> summaries;
  for (const SourcePosition& position : positions) {
    if (!position.key.name.starts_with(kOffsetPrefix)) continue;
    const std::string name = position.key.name.substr(kOffsetPrefix.size());
    const bool is_away = std::ranges::count(unreachable, topic_of(name)) > 0;
    std::vector<std::string> reasons;
    if (is_away) reasons.emplace_back("the topic could not be reached when last tried");
    for (const std::string& source : {topic_of(name), name}) {
      for (auto [gap, end] = gaps.equal_range(source); gap != end; ++gap)
        reasons.push_back(gap->second);
    }
    const PartitionProgress progress = progress_in(position);
    if (progress.passed_over > 0) reasons.push_back(describe_passed_over(progress.passed_over));
    summaries.push_back({name, "partition", is_away ? "unreachable" : "read",
                         std::max<int64_t>(progress.next, 0), progress.records,
                         absl::StrJoin(reasons, "; ")});
  }
  std::ranges::sort(summaries, {}, [](const SourceSummary& summary) {
    return std::tuple(topic_of(summary.name), summary.name.size(), summary.name);
  });
  return summaries;
}

}  // namespace wmark
