#include "job/output_positions.hpp"

namespace wmark {
namespace {

std::string output_name_of(const std::string& topic) { return "kafka:" + topic; }

std::optional<OutputPosition> output_named(const Ledger& ledger, const std::string& name) {
  for (const OutputPosition& recorded : ledger.outputs()) {
    if (recorded.name == name) return recorded;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FileOutputPosition> FileOutputPosition::find(const Ledger& ledger,
                                                           const std::string& path) {
  const std::optional<OutputPosition> found = output_named(ledger, path);
  if (!found) return std::nullopt;
  return FileOutputPosition{path, found->last_sequence, found->state[0], found->state[1]};
}

OutputPosition TopicOutputPosition::saved() const {
  return {output_name_of(topic), last_sequence, {publisher_id, static_cast<int64_t>(digest)}};
}

std::optional<TopicOutputPosition> TopicOutputPosition::find(const Ledger& ledger,
                                                             const std::string& topic) {
  const std::optional<OutputPosition> found = output_named(ledger, output_name_of(topic));
  if (!found) return std::nullopt;
  return TopicOutputPosition{topic, found->last_sequence, found->state[0],
                             static_cast<uint64_t>(found->state[1])};
}

}  // namespace wmark
