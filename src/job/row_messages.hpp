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

  // Appends a message for each row of `publication` numbered above `sequence`.
  void append(const Publication& publication, int64_t sequence,
              std::vector<OutgoingMessage>& messages);

  // The messages that make each key's last value in the topic match the ledger as of row `last`: a
  // tombstone for a key that the ledger lacks, and the ledger's row where the topic's differs.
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
