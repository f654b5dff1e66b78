#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "input/kafka/stamp_set.hpp"
#include "input/source_history.hpp"
#include "kafka/address.hpp"

// What a SourceHistory holds of topics. No name has a broker in it, since brokers come and go.
namespace wmark {

// How far a partition has been read, and what shows that its log is still the same one.
struct PartitionProgress {
  struct LastRecord {
    int64_t offset = 0;
    uint64_t checksum = 0;
  };

  // A value of `next`: the first offset after `overlap` has yet to be looked up.
  static constexpr int64_t kAfterOverlap = -1;

  int64_t next = 0;
  std::optional<int64_t> records = 0;  // Unknown if a ledger of format 1 counted some.
  std::optional<LastRecord> last;
  StampSet stamps;  // Of the records that were read.
  // A ledger of format 1 kept no stamps. `stamps` is then all the past. This is not saved.
  bool are_stamps_guessed = false;
  // Once a log has been replaced or truncated, offsets no longer say what was counted. This keeps
  // the `stamps` from that moment. A record whose timestamp is among them may be a copy, and is
  // passed over.
  StampSet overlap;
  int64_t passed_over = 0;  // How many offsets were skipped for `overlap`.
};

[[nodiscard]] std::string name_of_partition(const std::string& topic, size_t number);  // "orders/3"

[[nodiscard]] std::optional<PartitionProgress> find_progress(const SourceHistory& history,
                                                             const std::string& partition);
void record_progress(SourceHistory& history, const std::string& partition,
                     const PartitionProgress& progress);

[[nodiscard]] TopicIdentity find_identity(const SourceHistory& history, const std::string& topic);
void record_identity(SourceHistory& history, const std::string& topic,
                     const TopicIdentity& identity);

// The time from which a topic is to be read, unless it has offsets. The first that a job is given
// is recorded and stays, as it does in the engine.
[[nodiscard]] std::optional<Time> settle_start(SourceHistory& history, const std::string& topic,
                                               std::optional<Time> given);

// Reading was at `from`, and the log began at `to`.
[[nodiscard]] std::string describe_deletion(const std::string& partition, int64_t from, int64_t to);
[[nodiscard]] std::string describe_passed_over(int64_t offsets);
// `source` is a partition or a whole topic.
void record_gap(SourceHistory& history, const std::string& source, const std::string& description);
[[nodiscard]] std::vector<std::string> recorded_gaps(const std::vector<SourcePosition>& positions);

void record_reachability(SourceHistory& history, const std::string& topic, bool is_reachable);
[[nodiscard]] std::vector<std::string> unreachable_topics(
    const std::vector<SourcePosition>& positions);

// In order of topic and number.
[[nodiscard]] std::vector<SourceSummary> summarize_partitions(
    const std::vector<SourcePosition>& positions);

}  // namespace wmark
