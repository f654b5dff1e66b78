#include "job/row_messages.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/checksum.hpp"
#include "output/json_writer.hpp"

namespace wmark {

RowMessages::RowMessages(Ledger& ledger, Style style)
    : ledger_(ledger),
      style_(std::move(style)),
      rows_(make_row_writer(out_, ledger.shape(), {style_})) {}

void RowMessages::append(const Publication& publication, int64_t sequence,
                         std::vector<OutgoingMessage>& messages) {
  if (publication.kind == RowKind::missed) return;
  const Style epoch_times;
  ledger_.for_each_row(publication, [&](const Row& row) {
    if (row.sequence <= sequence) return;
    JsonWriter json(out_, epoch_times);
    json.begin_object().window(row.window).key("group").group(row.group, ledger_.shape().by);
    json.end_object();
    std::string key = take_line();
    rows_->write(row);
    messages.push_back({row.sequence, std::move(key), take_line()});
  });
}

std::vector<OutgoingMessage> RowMessages::differences(KafkaPublisher& topic, int64_t last) {
  absl::flat_hash_map<std::string, uint64_t> published;  // The checksum of each key's last value.
  topic.read_back([&](const PublishedMessage& message) {
    if (message.value.empty()) {
      published.erase(std::string(message.key));
    } else {
      published[std::string(message.key)] = checksum(message.value);
    }
  });

  // The ledger is read from its end, so the first row that is met for a key is its last.
  constexpr uint64_t kSettled = 0;
  std::vector<OutgoingMessage> differing;
  const std::vector<Publication> publications = ledger_.publications_holding(1, last);
  for (auto publication = publications.rbegin(); publication != publications.rend();
       ++publication) {
    std::vector<OutgoingMessage> messages;
    append(*publication, 0, messages);
    for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
      const auto [entry, is_absent] = published.try_emplace(message->key, kSettled);
      const uint64_t found = std::exchange(entry->second, kSettled);
      if (is_absent || (found != kSettled && found != checksum(message->value)))
        differing.push_back(std::move(*message));
    }
  }
  for (const auto& [key, found] : published) {
    if (found != kSettled) differing.push_back({0, key, ""});
  }
  std::ranges::reverse(differing);
  return differing;
}

std::string RowMessages::take_line() {
  out_.flush();
  line_.pop_back();
  return std::exchange(line_, {});
}

}  // namespace wmark
