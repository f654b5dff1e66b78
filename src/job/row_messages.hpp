#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kafka/publisher.hpp"
#include "ledger/ledger.hpp"
#include "output/row_writer.hpp"

namespace wmark {

// A ledger's rows as Kafka messages, each keyed by its window and group.
class RowMessages {
 public:
  RowMessages(Ledger& ledger, Style style);

  // Appends those of a run that come after the row `sequence`.
  void append(const Publication& publication, int64_t sequence,
              std::vector<OutgoingMessage>& messages);

  // What must be sent for the topic's last value of each key to be the ledger's as of the row
  // `last`: a tombstone where the ledger has none, and its row where the topic's is another.
  [[nodiscard]] std::vector<OutgoingMessage> differences(KafkaPublisher& topic, int64_t last);

 private:
  std::string take_line();

  Ledger& ledger_;
  Style style_;
  std::string line_;
  Output out_{[this](std::string_view text) { line_ += text; }};
  std::unique_ptr<RowWriter> rows_;
};

}  // namespace wmark
