#include "kafka/topic_watch.hpp"

#include <algorithm>

namespace wmark {
namespace {

constexpr Duration kBetweenQuestions = 500 * kMillisecond;
constexpr Duration kBetweenPartitionCounts = kSecond;

}  // namespace

TopicWatch::TopicWatch(KafkaClient& client, OffsetMirror* group, std::optional<Time> start,
                       Doorbell& news)
    : client_(client), group_(group), start_(start), news_(news) {}

TopicWatch::~TopicWatch() {
  is_stopping_ = true;
  wake_.ring();
}

void TopicWatch::refresh(TopicView& view) {
  if (!has_news_.exchange(false)) return;
  const std::scoped_lock lock(mutex_);
  view = shared_view_;
}

void TopicWatch::mirror(std::vector<int64_t> offsets) {
  const std::scoped_lock lock(mutex_);
  to_mirror_ = std::move(offsets);
}

void TopicWatch::work() {
  TopicView view{.start = start_, .answered_at = steady_clock()};
  for (uint64_t seen = wake_.rings(); !is_stopping_; seen = wake_.rings()) {
    try {
      ask(view);
    } catch (const Error& error) {
      // After a first answer, every error is taken as temporary: a broker that is starting reports
      // its own topics as unknown.
      const bool is_refusal = dynamic_cast<const KafkaFault*>(&error) == nullptr;
      if (is_refusal && view.ends.empty()) view.refusal = std::current_exception();
      view.is_login_fault = dynamic_cast<const KafkaLoginFault*>(&error) != nullptr;
      view.fault = error.what();
    }
    {
      const std::scoped_lock lock(mutex_);
      shared_view_ = view;
    }
    has_news_ = true;
    news_.ring();
    if (view.fault.empty()) commit_offsets(0);
    if (!is_stopping_) wake_.wait(seen, kBetweenQuestions);
  }
  if (view.fault.empty()) commit_offsets(5 * kSecond);
}

void TopicWatch::ask(TopicView& view) {
  TopicView next = view;
  if (view.ends.empty() || !view.fault.empty() ||
      steady_clock() - counted_at_ >= kBetweenPartitionCounts) {
    add_partitions(next);
    // Report a new identity even if the request below fails because the old partitions are gone.
    view.identity = next.identity;
  }
  next.ends = client_.offsets_at(RD_KAFKA_OFFSET_END, next.starts.size());
  next.answered_at = steady_clock();
  next.fault.clear();
  next.is_login_fault = false;
  view = std::move(next);
}

void TopicWatch::add_partitions(TopicView& view) {
  const size_t count = client_.count_partitions();
  // A topic that has just been deleted has no id. Keep the old one; the next poll finds it absent.
  if (TopicIdentity identity = client_.identify_topic();
      !identity.topic_id.empty() || view.identity.topic_id.empty()) {
    view.identity = std::move(identity);
  }
  counted_at_ = steady_clock();
  if (count <= view.starts.size()) return;
  if (!start_ || !view.starts.empty()) {
    view.starts = client_.offsets_at(RD_KAFKA_OFFSET_BEGINNING, count);
    return;
  }
  // Fetch the end offsets first, so that no message arriving between the two requests is skipped.
  const std::vector<int64_t> ends = client_.offsets_at(RD_KAFKA_OFFSET_END, count);
  view.starts = client_.offsets_at(std::max<Time>(*start_, 0) / kMillisecond, count);
  for (size_t partition = 0; partition < count; ++partition) {
    if (view.starts[partition] < 0) view.starts[partition] = ends[partition];
  }
}

void TopicWatch::commit_offsets(Duration limit) {
  std::unique_lock lock(mutex_);
  const std::vector<int64_t> offsets = to_mirror_;
  lock.unlock();
  if (group_ != nullptr) group_->commit(offsets, limit);
}

}  // namespace wmark
