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

// The latest state of a topic. After the first answer, the vectors have an offset per partition.
struct TopicView {
  std::vector<int64_t> starts;  // Where a reader that has no position begins.
  std::vector<int64_t> ends;    // Last stable offsets, before any open transaction.
  std::optional<Time> start;    // The time that `starts` were looked up by.
  TopicIdentity identity;
  Duration answered_at = 0;  // On the steady clock. Initially, when polling began.
  std::string fault;         // Why the last request failed; or empty.
  bool is_login_fault = false;
  std::exception_ptr refusal;
};

// Polls a topic's end offsets on a background thread. A consumer alone cannot tell an idle
// partition from a broker that is down; these polls can.
class TopicWatch {
 public:
  // Sends its requests through `client`, and rings `news` after each poll. If `group` is not null,
  // also commits the offsets passed to `mirror`.
  TopicWatch(KafkaClient& client, OffsetMirror* group, std::optional<Time> start, Doorbell& news);
  TopicWatch(const TopicWatch&) = delete;
  TopicWatch& operator=(const TopicWatch&) = delete;
  ~TopicWatch();

  // Updates `view` if a poll has finished since the last call.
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
