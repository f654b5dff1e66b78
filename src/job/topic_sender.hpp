#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/output_positions.hpp"
#include "job/row_messages.hpp"
#include "job/stream_job.hpp"

namespace wmark {

// Sends each of a ledger's rows to a topic exactly once, and checks that the rows already in the
// topic came from this ledger. Use from one thread at a time.
class TopicSender {
 public:
  TopicSender(const StreamJob& job, std::function<bool()> wants_stop);

  // Throws a KafkaFault if the cluster cannot be queried, or another Error if the topic does not
  // match the ledger.
  void check_topic();
  // Returns whether there may be more. It throws like `check_topic`; after a KafkaFault, call
  // again.
  bool send_some();

  [[nodiscard]] const KafkaAddress& address() const { return address_; }
  [[nodiscard]] bool was_ever_used() const { return was_ever_used_; }
  // The last row sent, and the digest of the rows through it.
  [[nodiscard]] TopicOutputPosition position() const;
  [[nodiscard]] bool must_republish() const { return must_republish_; }
  [[nodiscard]] bool has_checked() const { return has_checked_; }
  // Describes the rows that were too large for the topic, or returns "".
  [[nodiscard]] std::string describe_left_out();

 private:
  // The decoded form of a Bookmark.
  struct Sent {
    int64_t sequence = 0;
    uint64_t digest = 0;   // Of the publications that begin at or before `sequence`.
    int64_t left_out = 0;  // How many rows were too large.
    int64_t first_left_out = 0;

    void leave_out(int64_t row) {
      if (left_out++ == 0) first_left_out = row;
    }
    [[nodiscard]] Bookmark bookmark() const;
  };

  [[nodiscard]] Sent advanced(Sent sent, int64_t sequence) const;
  [[nodiscard]] int64_t last_sequence_in_topic();
  [[nodiscard]] bool has_rows_after(int64_t sequence, int64_t last) const;
  [[noreturn]] void refuse(const std::string& cause) const;
  bool load_waiting();
  void send_waiting();
  void store(const Sent& sent);
  void republish();

  KafkaAddress address_;
  Ledger ledger_;
  RowMessages messages_;
  bool was_ever_used_ = false;
  TopicOutputPosition recorded_;
  KafkaPublisher publisher_;
  bool must_republish_;
  bool forgets_left_out_;
  bool has_checked_ = false;
  bool is_settled_ = false;  // No request has failed since the bookmark was read.
  Sent sent_;
  std::vector<OutgoingMessage> waiting_;  // The rows after `sent_`, up to `last_waiting_`.
  size_t first_waiting_ = 0;
  int64_t last_waiting_ = 0;
  std::pair<int64_t, std::string> left_out_name_;
};

}  // namespace wmark
