#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <random>
#include <thread>

#include "core/doorbell.hpp"
#include "job/row_follower.hpp"
#include "kafka/publisher.hpp"
#include "ledger/ledger.hpp"
#include "output/json_writer.hpp"

namespace wmark {
namespace {

constexpr int64_t kRowsPerTransaction = 50'000;

// A destination's `inode` holds a random number, which tells this ledger's transactions from those
// of any other. The job's first commit records it, before anything is sent.
OutputPosition topic_position(const Ledger& ledger, const std::string& topic) {
  const std::string name = "kafka:" + topic;
  for (const OutputPosition& recorded : ledger.outputs()) {
    if (recorded.name == name) return recorded;
  }
  std::random_device random;
  return {name, 0, std::uniform_int_distribution<int64_t>()(random)};
}

// Sends on a thread of its own, so that the job goes on, into the ledger, while Kafka is away.
class KafkaFollower : public RowFollower {
 public:
  explicit KafkaFollower(const StreamJob& job)
      : address_(parse_kafka_address(job.rows_to)),
        settings_(job.input.kafka.settings),
        style_(job.style),
        ledger_(job.ledger->path, Ledger::View::moving),
        recorded_(topic_position(ledger_, address_.topic)),
        rows_(make_row_writer(out_, ledger_.shape(), {style_})),
        sent_(recorded_.last_sequence) {
    const std::string prefix = settings_.take("transactional.id");
    identity_ = fmt::format("{}-{:016x}", prefix.empty() ? "wmark" : prefix, recorded_.inode);
    publisher_.emplace(address_, settings_, identity_);
    thread_ = std::jthread([this] { work(); });
  }

  ~KafkaFollower() override {
    is_stopping_ = true;
    commits_.ring();
  }

  void catch_up() override { commits_.ring(); }

  [[nodiscard]] std::optional<OutputPosition> position() const override {
    return OutputPosition{recorded_.name, sent_, recorded_.inode};
  }

  void wait_until_sent(int64_t sequence) override {
    int64_t sent = sent_;
    for (Duration moved_at = steady_clock(); sent < sequence;) {
      const uint64_t seen = progress_.rings();
      const std::string fault = current_fault();
      if (const int64_t now_sent = sent_; std::exchange(sent, now_sent) != now_sent) {
        moved_at = steady_clock();
      } else if (steady_clock() - moved_at > kKafkaPatience && !fault.empty()) {
        throw Error(ErrorKind::failure,
                    fault + "; the ledger has the rows, and the next run sends them");
      } else {
        progress_.wait(seen, kSecond);
      }
    }
  }

  [[nodiscard]] std::string current_fault() override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    return fault_;
  }

 private:
  void work() {
    for (uint64_t seen = 0; !is_stopping_;) {
      commits_.wait(seen, kMinute);
      if (commits_.rings() == 0 || is_stopping_) continue;
      const uint64_t rings = commits_.rings();
      std::string fault;
      try {
        if (!send_some()) seen = rings;
      } catch (const KafkaFault& error) {
        fault = fmt::format("cannot publish to the topic {} at {}: {}", address_.topic,
                            address_.brokers, error.what());
        publisher_.reset();
        has_taken_over_ = false;
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
        is_stopping_ = true;
      }
      {
        const std::scoped_lock lock(mutex_);
        fault_ = fault;
      }
      progress_.ring();
      if (!fault.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
  }

  // Returns whether there may be more.
  bool send_some() {
    if (!has_taken_over_) take_over();
    // The runs are listed first, so that no read of the ledger stays open while Kafka is awaited.
    const int64_t first = sent_ + 1;
    const std::vector<Run> runs = ledger_.runs_holding(first, first + kRowsPerTransaction - 1);
    if (runs.empty()) return false;
    bool has_rows = false;
    for (const Run& run : runs) {
      if (run.kind == RowKind::missed) continue;
      has_rows = true;
      std::vector<std::tuple<int64_t, std::string, std::string>> messages;
      ledger_.for_each_row(run, [&](const Row& row) {
        messages.emplace_back(row.sequence, key_of(row), value_of(row));
      });
      for (const auto& [sequence, key, value] : messages) publisher_->send(sequence, key, value);
    }
    if (has_rows) publisher_->commit(runs.back().last_sequence);
    sent_ = runs.back().last_sequence;
    return true;
  }

  void take_over() {
    if (!publisher_) publisher_.emplace(address_, settings_, identity_);
    const int64_t published = publisher_->take_over();
    if (published > sent_ && ledger_.runs_holding(published, published).empty()) {
      throw Error(ErrorKind::failure,
                  fmt::format("the topic {} has rows that the ledger lacks, so the ledger is an "
                              "older copy; publish to a new topic",
                              address_.topic));
    }
    sent_ = std::max<int64_t>(sent_, published);
    has_taken_over_ = true;
  }

  std::string key_of(const Row& row) {
    const Style epoch_times;
    JsonWriter json(out_, epoch_times);
    json.begin_object().window(row.window).key("group").group(row.group, ledger_.shape().by);
    json.end_object();
    return take_line();
  }

  std::string value_of(const Row& row) {
    rows_->write(row);
    return take_line();
  }

  std::string take_line() {
    out_.flush();
    line_.pop_back();
    return std::exchange(line_, {});
  }

  KafkaAddress address_;
  KafkaSettings settings_;
  Style style_;
  Ledger ledger_;
  OutputPosition recorded_;
  std::string identity_;
  std::string line_;
  Output out_{[this](std::string_view text) { line_ += text; }};
  std::unique_ptr<RowWriter> rows_;
  std::optional<KafkaPublisher> publisher_;
  bool has_taken_over_ = false;

  std::atomic<int64_t> sent_;
  std::atomic<bool> is_stopping_ = false;
  Doorbell commits_;
  Doorbell progress_;
  std::mutex mutex_;
  std::string fault_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<RowFollower> make_kafka_follower(const StreamJob& job) {
  return std::make_unique<KafkaFollower>(job);
}

}  // namespace wmark
