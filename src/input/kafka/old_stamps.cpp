#include "input/kafka/old_stamps.hpp"

#include "input/kafka/positions.hpp"

namespace wmark {

// The last record's stamp need not be the latest, so this bisects, for all partitions at once.
bool learn_old_stamps(const KafkaClient& client, const TopicView& view, SourceHistory& history) {
  struct Search {
    int32_t partition = 0;
    PartitionProgress progress;
    int64_t reached = 0;  // In milliseconds. Some counted record is stamped then or later.
  };
  const std::string& topic = client.address().topic;
  std::vector<Search> searches;
  for (size_t number = 0; number < view.ends.size(); ++number) {
    const auto progress = find_progress(history, name_of_partition(topic, number));
    if (progress && progress->are_stamps_guessed && progress->next <= view.ends[number])
      searches.push_back({static_cast<int32_t>(number), *progress});
  }
  if (searches.empty()) return true;

  constexpr int kWaitMilliseconds = 2000;
  constexpr int64_t kFirstStep = int64_t{1} << 46;  // The steps add up to some 4,000 years.
  for (int64_t step = kFirstStep; step > 0; step /= 2) {
    const KafkaOffsets query(rd_kafka_topic_partition_list_new(static_cast<int>(searches.size())));
    for (const Search& search : searches) {
      rd_kafka_topic_partition_list_add(query.get(), topic.c_str(), search.partition)->offset =
          search.reached + step;
    }
    if (rd_kafka_offsets_for_times(client.handle(), query.get(), kWaitMilliseconds) !=
        RD_KAFKA_RESP_ERR_NO_ERROR) {
      return false;
    }
    for (size_t index = 0; index < searches.size(); ++index) {
      const rd_kafka_topic_partition_t& answer = query->elems[index];
      if (answer.err != RD_KAFKA_RESP_ERR_NO_ERROR) return false;
      if (answer.offset >= 0 && answer.offset < searches[index].progress.next)
        searches[index].reached += step;
    }
  }
  for (auto& [partition, progress, reached] : searches) {
    // The guess stays if the log has none of those records left.
    if (reached > 0) {
      progress.stamps = {};
      progress.stamps.add_all_before(reached * kMillisecond + 1);
    }
    record_progress(history, name_of_partition(topic, static_cast<size_t>(partition)), progress);
  }
  return true;
}

}  // namespace wmark
