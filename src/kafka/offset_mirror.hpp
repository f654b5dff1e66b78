#pragma once

#include <vector>

#include "kafka/client.hpp"

namespace wmark {

// Commits a reader's offsets to a consumer group, without joining it, so that lag monitors can see
// them. The job never reads them back, so a failed commit is just retried.
class OffsetMirror {
 public:
  // The settings name the group.
  OffsetMirror(const KafkaAddress& address, KafkaSettings settings);

  // Waits at most `limit` for the group to have these offsets.
  void commit(const std::vector<int64_t>& offsets, Duration limit);

 private:
  KafkaClient client_;
  KafkaQueue replies_;
  std::vector<int64_t> in_flight_;
  std::vector<int64_t> committed_;
};

}  // namespace wmark
