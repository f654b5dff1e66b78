#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/doorbell.hpp"
#include "kafka/offset_mirror.hpp"

namespace wmark {

// What is known of a topic. The vectors have an offset for each partition, once there is an answer.
struct TopicView {
  std::vector<int64_t> starts;  // Where a reader that has no position begins.
  std::vector<int64_t> ends;    // Of what is committed, and so before any open transaction.
  std::optional<Time> start;    // The time that `starts` were looked up by.
  TopicIdentity identity;
  Duration answered_at = 0;  // On the steady clock; at first, when the asking began.
  std::string fault;         // Why the last request failed; or empty.
  bool is_login_fault = false;
  std::exception_ptr refusal;
};

// Keeps asking a topic's leaders where their partitions end, on a thread of its own. To a consumer,
// an idle partition looks the same as a broker that is down. These answers tell them apart.
class TopicWatch {
 public:
  // It makes the requests of `client`, and rings `news` after each round. With a `group` it
  // also commits the offsets given to `mirror`.
  TopicWatch(KafkaClient& client, OffsetMirror* group, std::optional<Time> start, Doorbell& news);
  TopicWatch(const TopicWatch&) = delete;
  TopicWatch& operator=(const TopicWatch&) = delete;
  ~TopicWatch();

  // Updates `view` if there has been a round since the last call.
  void refresh(TopicView& view);
  void mirror(std::vector<int64_t> offsets);

 private:
  void work();
  void ask(TopicView& view);
  void add_partitions(TopicView& view);
  void commit_offsets(Duration limit);

  KafkaClient& client_;
  OffsetMirror* group_;
  std::optional<Time> start_;
  Doorbell& news_;
  Doorbell wake_;
  Duration counted_at_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> has_news_ = false;
  std::mutex mutex_;
  TopicView shared_view_;
  std::vector<int64_t> to_mirror_;
  std::jthread thread_{[this] { work(); }};
};

}  // namespace wmark
