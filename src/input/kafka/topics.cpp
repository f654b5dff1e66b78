#include "input/kafka/topics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "input/kafka/gaps.hpp"
#include "input/kafka/old_stamps.hpp"
#include "input/kafka/partition_cursor.hpp"
#include "input/kafka/positions.hpp"

namespace wmark {
namespace {

// The consumer that reads belongs to no group. Offsets are mirrored through a second client.
struct TopicReader {
  TopicReader(const KafkaAddress& address, const KafkaOptions& options, SourceHistory& history,
              Doorbell& news)
      : settings(options.settings),
        group(settings.take("group.id").empty()
                  ? nullptr
                  : std::make_unique<OffsetMirror>(address, options.settings)),
        client(RD_KAFKA_CONSUMER, address, settings),
        watch(client, group.get(), settle_start(history, address.topic, options.start), news) {}

  void mirror_positions() {
    if (!group) return;
    std::vector<int64_t> offsets(cursors.size());
    std::ranges::transform(cursors, offsets.begin(), &PartitionCursor::position);
    watch.mirror(std::move(offsets));
  }

  KafkaSettings settings;
  std::unique_ptr<OffsetMirror> group;
  KafkaClient client;
  TopicWatch watch;
  TopicView view;
  std::vector<PartitionCursor*> cursors;
  std::optional<TopicIdentity> checked_identity;
  bool is_reachable = true;
};

class TopicFeed : public Feed {
 public:
  TopicFeed(const InputOptions& options, Survey& survey, Merge& merge, const Notify& notify)
      : options_(options.kafka),
        history_(*options.files.history),
        merge_(merge),
        side_(options.files.side),
        notify_(notify),
        survey_(survey),
        pool_(*options.files.read.decoding->pool),
        decoder_(options.files.read, pool_) {
    for (const InputSource& source : options.sources) {
      topics_.emplace_back(parse_kafka_address(source.name), options_, history_, merge.news());
    }
  }

  ~TopicFeed() override {
    for (TopicReader& topic : topics_) topic.mirror_positions();
    merge_.remove(side_);
  }

  void attend() override {
    for (TopicReader& topic : topics_) {
      topic.watch.refresh(topic.view);
      check_identity(topic);
      check_contact(topic);
      topic.mirror_positions();
    }
    // A topic that was read before the others were known would take the watermark ahead of them.
    if (std::ranges::any_of(topics_, [](const auto& any) { return any.view.ends.empty(); })) return;
    for (const TopicReader& topic : topics_) {
      if (topic.cursors.empty() && !learn_old_stamps(topic.client, topic.view, history_)) return;
    }
    for (TopicReader& topic : topics_) {
      if (topic.cursors.empty() || !options_.stops_at_end) add_cursors(topic);
    }
  }

  [[nodiscard]] bool is_reachable() const override {
    return std::ranges::all_of(topics_, &TopicReader::is_reachable);
  }

  [[nodiscard]] std::vector<Backlog> backlogs() const override {
    std::vector<Backlog> all;
    for (const TopicReader& topic : topics_) {
      for (const auto* cursor : topic.cursors) all.push_back({cursor->name(), cursor->backlog()});
    }
    return all;
  }

 private:
  void check_identity(TopicReader& topic) {
    if (topic.view.ends.empty() || topic.checked_identity == topic.view.identity) return;
    // Cursors that have begun hold records of the old topic, so only a new run can change over.
    const Gaps gaps(history_, notify_, options_.accepts_gaps && topic.cursors.empty());
    gaps.check_topic(topic.client.address().topic, topic.view);
    topic.checked_identity = topic.view.identity;
  }

  void check_contact(TopicReader& topic) {
    // A change of leader fails one question, and is not worth a message.
    constexpr Duration kBriefestOutage = 1500 * kMillisecond;
    const TopicView& view = topic.view;
    if (view.refusal) std::rethrow_exception(view.refusal);
    const Duration outage = view.fault.empty() ? 0 : steady_clock() - view.answered_at;
    const KafkaAddress& address = topic.client.address();
    const auto trouble = [&] {
      return fmt::format("cannot {} the topic {} at {}: {}",
                         view.is_login_fault ? "log in to read" : "reach", address.topic,
                         address.brokers, view.fault);
    };
    const bool has_wrong_settings = view.is_login_fault && view.ends.empty();
    if (has_wrong_settings || (options_.stops_at_end && outage > kKafkaPatience))
      throw Error(ErrorKind::failure, trouble());
    const bool is_reachable = outage < kBriefestOutage;
    record_reachability(history_, address.topic, is_reachable);
    if (std::exchange(topic.is_reachable, is_reachable) == is_reachable) return;
    notify_(is_reachable ? "the topic " + address.topic + " can be reached again"
                         : trouble() + "; trying again");
  }

  void add_cursors(TopicReader& topic) {
    const bool has_begun = !topic.cursors.empty();
    while (topic.cursors.size() < topic.view.ends.size()) {
      auto cursor = std::make_unique<PartitionCursor>(
          TopicContext{options_, topic.client, topic.view, pool_, decoder_, survey_, history_,
                       merge_.news(), notify_},
          static_cast<int32_t>(topic.cursors.size()));
      if (has_begun) notify_("reading the new partition " + cursor->name());
      topic.cursors.push_back(cursor.get());
      merge_.add(std::move(cursor), side_);
    }
  }

  const KafkaOptions& options_;
  SourceHistory& history_;
  Merge& merge_;
  std::optional<size_t> side_;
  const Notify& notify_;
  Survey& survey_;
  WorkerPool& pool_;
  MessageDecoder decoder_;
  std::deque<TopicReader> topics_;
};

}  // namespace

std::unique_ptr<Feed> make_topic_feed(const InputOptions& options, Survey& survey, Merge& merge,
                                      const Notify& notify) {
  return std::make_unique<TopicFeed>(options, survey, merge, notify);
}

}  // namespace wmark
