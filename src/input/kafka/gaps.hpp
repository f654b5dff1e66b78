#pragma once

#include <string>

#include "core/error.hpp"
#include "input/kafka/positions.hpp"
#include "kafka/topic_watch.hpp"

namespace wmark {

// Decides what to do when a topic was recreated, truncated or trimmed by retention since it was
// read. Each such case throws, unless gaps are accepted; it is then recorded, and reading goes on
// where no record can count twice.
class Gaps {
 public:
  Gaps(SourceHistory& history, const Notify& notify, bool are_accepted)
      : history_(history), notify_(notify), are_accepted_(are_accepted) {}

  // Compares a topic with the one in the history, whose partitions it may move.
  void check_topic(const std::string& topic, const TopicView& view) const;

  // The log now begins at `low`, past where reading was.
  void pass_deletion(const std::string& partition, PartitionProgress& progress, int64_t low) const;
  // The log has lost records that were read, and now ends at `high`.
  void pass_truncation(const std::string& partition, PartitionProgress& progress,
                       int64_t high) const;

 private:
  void accept(const std::string& source, const std::string& what, const std::string& how) const;

  SourceHistory& history_;
  const Notify& notify_;
  bool are_accepted_;
};

}  // namespace wmark
