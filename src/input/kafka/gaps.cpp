#include "input/kafka/gaps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/zone.hpp"

namespace wmark {
namespace {

// Returns "" if nothing shows that the topic is another.
std::string describe_replacement(const TopicIdentity& before, const TopicIdentity& now) {
  const auto differ = [](const std::string& one, const std::string& other) {
    return !one.empty() && !other.empty() && one != other;
  };
  if (differ(before.cluster_id, now.cluster_id)) {
    return fmt::format("it was read from the cluster {}, and this is the cluster {}",
                       before.cluster_id, now.cluster_id);
  }
  if (!differ(before.topic_id, now.topic_id)) return "";
  return fmt::format("the topic was deleted and made anew (its id was {} and is {})",
                     before.topic_id, now.topic_id);
}

std::string describe_overlap(const StampSet& counted) {
  std::string exact = "with the records whose timestamp no counted record has";
  if (counted.floor() == kNoTime) return exact;
  return fmt::format("{}, from {} on, since earlier ones may have been counted", exact,
                     Zone().rfc3339(counted.floor()));
}

}  // namespace

void Gaps::check_topic(const std::string& topic, const TopicView& view) const {
  std::vector<PartitionProgress> partitions;
  while (const auto progress = find_progress(history_, name_of_partition(topic, partitions.size())))
    partitions.push_back(*progress);
  const TopicIdentity before = find_identity(history_, topic);
  std::string change = describe_replacement(before, view.identity);
  // Where there are no ids to go by, this still shows: a topic never loses partitions.
  if (change.empty() && view.ends.size() < partitions.size() &&
      std::ranges::any_of(partitions.begin() + std::ssize(view.ends), partitions.end(),
                          [](const auto& progress) { return progress.next > 0; })) {
    change = fmt::format("it had {} partitions and has {}, so it is another topic",
                         partitions.size(), view.ends.size());
  }
  if (!change.empty()) {
    // It may be a mirror, with the same records at other offsets and in other partitions.
    StampSet counted;
    for (const PartitionProgress& progress : partitions) counted.add(progress.stamps);
    accept(topic, topic + ": " + change, describe_overlap(counted));
    partitions.resize(std::max(partitions.size(), view.ends.size()));
    for (size_t number = 0; number < partitions.size(); ++number) {
      record_progress(history_, name_of_partition(topic, number),
                      {.next = PartitionProgress::kAfterOverlap,
                       .records = partitions[number].records,
                       .stamps = counted,
                       .overlap = counted,
                       .passed_over = partitions[number].passed_over});
    }
  }
  // A run that could not learn the topic's id leaves the one that is known.
  if (!change.empty() || !view.identity.topic_id.empty() || before.topic_id.empty())
    record_identity(history_, topic, view.identity);
}

void Gaps::pass_deletion(const std::string& partition, PartitionProgress& progress,
                         int64_t low) const {
  accept(partition, describe_deletion(partition, progress.next, low),
         fmt::format("from offset {}", low));
  progress.next = low;
}

void Gaps::pass_truncation(const std::string& partition, PartitionProgress& progress,
                           int64_t high) const {
  const std::string evidence =
      progress.next > high
          ? fmt::format("it was read to offset {} and now ends at {}", progress.next, high)
          : fmt::format("the records before offset {} are not those that were read", progress.next);
  accept(partition, fmt::format("{}: the log was truncated or replaced: {}", partition, evidence),
         describe_overlap(progress.stamps));
  progress.overlap = progress.stamps;
  progress.next = PartitionProgress::kAfterOverlap;
  progress.last.reset();
}

void Gaps::accept(const std::string& source, const std::string& what,
                  const std::string& how) const {
  if (!are_accepted_) {
    throw Error(ErrorKind::failure,
                fmt::format("{}; a run with --accept-gap records that and goes on {}", what, how));
  }
  notify_(fmt::format("{}; going on {}", what, how));
  record_gap(history_, source, fmt::format("{}; reading went on {}", what, how));
}

}  // namespace wmark
