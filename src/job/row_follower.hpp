#pragma once

#include <memory>
#include <optional>

#include "job/stream_job.hpp"
#include "ledger/records.hpp"

namespace wmark {

// Copies a ledger's committed rows to a destination, so that nothing is sent that a crash could
// roll back. Use from one thread at a time.
class RowFollower {
 public:
  RowFollower() = default;
  RowFollower(const RowFollower&) = delete;
  RowFollower& operator=(const RowFollower&) = delete;
  virtual ~RowFollower() = default;

  // Sends the rows that have not been sent.
  virtual void catch_up() = 0;
  // What the ledger should remember of the destination, if anything.
  [[nodiscard]] virtual std::optional<OutputPosition> position() const = 0;

  // Called at the end of a run, once all is committed.
  virtual void wait_until_sent(int64_t /*sequence*/) {}
  // Why rows cannot be sent for now, or "". Any thread may call it.
  [[nodiscard]] virtual std::string current_fault() { return ""; }
};

// Makes the follower for the destination `job.rows_to`.
[[nodiscard]] std::unique_ptr<RowFollower> make_row_follower(const StreamJob& job, Output& console);
[[nodiscard]] std::unique_ptr<RowFollower> make_kafka_follower(const StreamJob& job);

}  // namespace wmark
