#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "ledger/ledger.hpp"

namespace wmark {

// Where a job stands, as of its last commit.
struct Status {
  enum class State { running, stopped, died };

  State state = State::stopped;
  Time committed_at = kNoTime;  // On the wall clock.
  Time clock = kNoTime;         // The job's: the last ingest time in a replay, and otherwise now.
  Time watermark = kNoTime;
  Time newest = kNoTime;
  Counters counters;
  std::vector<Partition> partitions;
  Time silence_clock = 0;  // The clock of Partition::last_heard.
  std::optional<std::string> held_by;
  std::string reason;  // Why the watermark is where it is, in words.
  std::vector<SettingsRecord> settings;
  std::vector<std::string> problems;  // `problems` and `gaps` hold sentences.
  std::vector<std::string> gaps;

  [[nodiscard]] Duration lag() const {
    return watermark == kNoTime || clock == kNoTime ? kNoTime : clock - watermark;
  }
};

[[nodiscard]] constexpr std::string_view name_of(Status::State state) {
  return std::array{"running", "stopped", "died"}[static_cast<size_t>(state)];
}

[[nodiscard]] Status read_status(const Ledger& ledger);

}  // namespace wmark
