#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "core/doorbell.hpp"
#include "job/row_follower.hpp"
#include "job/topic_sender.hpp"

namespace wmark {
namespace {

// Sends on a background thread, so that the job keeps writing to the ledger while Kafka is down.
class KafkaFollower : public RowFollower {
 public:
  explicit KafkaFollower(const StreamJob& job)
      : sender_(job, [this] { return is_stopping_ || steady_clock() > deadline_; }),
        // Rows that a finite job is about to publish again need not be withdrawn first.
        awaits_end_(sender_.must_republish() && !job.is_endless() && !has_pipe(job.input.sources)) {
    // Refuse a ledger that is an older copy before the job commits to it. If the cluster is
    // unreachable, the job continues, and the check runs before the first row is sent.
    std::string fault;
    try {
      deadline_ = steady_clock() + kKafkaPatience;
      if (sender_.was_ever_used()) sender_.check_topic();
    } catch (const KafkaFault& error) {
      fault = describe(error);
    }
    deadline_ = kNever;
    share(fault);
    thread_ = std::jthread([this] { work(); });
  }

  ~KafkaFollower() override {
    is_stopping_ = true;
    commits_.ring();
  }

  void catch_up() override {
    if (!awaits_end_) commits_.ring();
  }

  [[nodiscard]] std::optional<OutputPosition> position() const override {
    return shared().position.saved();
  }

  void wait_until_sent(int64_t sequence) override {
    awaits_end_ = false;
    commits_.ring();
    int64_t sent = 0;
    for (Duration moved_at = steady_clock();;) {
      const uint64_t seen = progress_.rings();
      const State state = shared();
      if (state.failure) std::rethrow_exception(state.failure);
      if (state.position.last_sequence >= sequence && !state.must_republish) {
        if (state.left_out.empty()) return;
        throw Error(ErrorKind::failure, state.left_out);
      }
      if (std::exchange(sent, state.position.last_sequence) != state.position.last_sequence)
        moved_at = steady_clock();
      if (steady_clock() - moved_at > kKafkaPatience && !state.fault.empty()) {
        throw Error(ErrorKind::failure,
                    state.fault + "; the ledger has the rows, and the next run sends them");
      }
      progress_.wait(seen, kSecond);
    }
  }

  [[nodiscard]] std::string current_fault() override {
    const State state = shared();
    if (state.failure) std::rethrow_exception(state.failure);
    return state.fault.empty() ? state.left_out : state.fault + "; rows wait in the ledger";
  }

 private:
  // A snapshot of the sender's state, for other threads.
  struct State {
    TopicOutputPosition position;
    bool must_republish = false;
    std::string left_out;
    std::string fault;
    std::exception_ptr failure;
  };

  void work() {
    for (uint64_t seen = 0; !is_stopping_;) {
      commits_.wait(seen, kMinute);
      if (commits_.rings() == 0 || is_stopping_) continue;
      const uint64_t rings = commits_.rings();
      try {
        if (!try_to_send()) seen = rings;
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        state_.failure = std::current_exception();
        is_stopping_ = true;
      }
      progress_.ring();
    }
  }

  // Returns whether there may be more.
  bool try_to_send() {
    try {
      const int64_t before = sender_.position().last_sequence;
      const bool has_more = sender_.send_some();
      // Only sending a row, or finding none to send, shows that a fault is over.
      if (!has_more || sender_.position().last_sequence != before) share("");
      return has_more;
    } catch (const KafkaFault& fault) {
      share(describe(fault));
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      return true;
    }
  }

  // Throws if the very first login failed, since the settings are then wrong.
  [[nodiscard]] std::string describe(const KafkaFault& fault) const {
    const bool is_login = dynamic_cast<const KafkaLoginFault*>(&fault) != nullptr;
    std::string text =
        fmt::format("cannot {}publish to the topic {} at {}: {}", is_login ? "log in to " : "",
                    sender_.address().topic, sender_.address().brokers, fault.what());
    if (is_login && !sender_.has_checked()) throw Error(ErrorKind::failure, text);
    return text;
  }

  void share(std::string fault) {
    State state{sender_.position(), sender_.must_republish(), sender_.describe_left_out(),
                std::move(fault)};
    const std::scoped_lock lock(mutex_);
    state_ = std::move(state);
  }

  [[nodiscard]] State shared() const {
    const std::scoped_lock lock(mutex_);
    return state_;
  }

  std::atomic<bool> is_stopping_ = false;
  Duration deadline_ = kNever;
  TopicSender sender_;
  std::atomic<bool> awaits_end_;
  Doorbell commits_;
  Doorbell progress_;
  mutable std::mutex mutex_;
  State state_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<RowFollower> make_kafka_follower(const StreamJob& job) {
  return std::make_unique<KafkaFollower>(job);
}

}  // namespace wmark
