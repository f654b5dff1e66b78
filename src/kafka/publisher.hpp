#pragma once

#include <string>
#include <string_view>

#include "kafka/client.hpp"

namespace wmark {

// Writes numbered messages to a topic in transactions. Each transaction also stores the last number
// in the cluster, as a consumer group's offset, so a successor learns exactly where to go on.
//
// After a KafkaFault it is of no more use; make another.
class KafkaPublisher {
 public:
  // `identity` names both the transactions and that group.
  KafkaPublisher(const KafkaAddress& address, const KafkaSettings& settings, std::string identity);

  // Settles whatever a predecessor left open. Returns the last number that was committed, or 0.
  int64_t take_over();

  void send(int64_t number, std::string_view key, std::string_view value);
  void commit(int64_t last_number);

 private:
  void begin();

  std::string identity_;
  KafkaClient producer_;
  KafkaClient group_;
  bool is_in_transaction_ = false;
};

}  // namespace wmark
