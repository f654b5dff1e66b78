#pragma once

#include "input/source_history.hpp"
#include "kafka/topic_watch.hpp"

namespace wmark {

// A ledger of format 1 kept offsets but no timestamps. This asks the log for the latest timestamp
// before each such offset, and records it. Returns false if a broker did not answer.
[[nodiscard]] bool learn_old_stamps(const KafkaClient& client, const TopicView& view,
                                    SourceHistory& history);

}  // namespace wmark
