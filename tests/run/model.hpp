#pragma once

#include <map>
#include <string>

#include "support/scenario.hpp"

// The rules done the plain way: every window holds its events, and time passes a second at a time.
namespace wmark::test {

class ModelWatermark {
 public:
  explicit ModelWatermark(const Scenario& scenario) : scenario_(scenario) {}

  // Calls `each_second` after each second that passes before an event of this ingest time.
  template <typename Visit>
  void wait_for(int64_t ingest, Visit each_second) {
    if (!clock_) start(ingest);
    while (scenario_.replays && *clock_ < ingest) {
      ++*clock_;
      update();
      each_second();
    }
  }
  void observe(const SampleEvent& event, const std::string& partition);
  void finish(const std::string& partition);
  // Whether the watermark would have stood before this time without an idle timeout, as it passed.
  [[nodiscard]] bool passed_by_silence(int64_t end) const;

  std::optional<int64_t> time;
  int64_t future = 0;

 private:
  struct Progress {
    std::optional<int64_t> newest;
    int64_t heard = 0;
    bool is_finished = false;
  };

  void start(int64_t clock);
  void update();

  const Scenario& scenario_;
  std::optional<int64_t> clock_;
  std::map<std::string, Progress> partitions_;
  std::vector<std::pair<int64_t, int64_t>> silent_moves_;
};

struct ModelResult {
  std::string rows;                           // For fixed windows, exactly as wm prints them.
  std::map<std::string, std::string> latest;  // As `upserted` gives them.
  int64_t on_time = 0;
  int64_t late = 0;
  int64_t dropped = 0;
  int64_t duplicates = 0;
  int64_t future = 0;
  std::string late_out;
};

// Of the longest fixed window that starts then.
[[nodiscard]] int64_t full_end_of(const Scenario& job, int64_t start);

[[nodiscard]] ModelResult run_model(const Scenario& scenario);

// A GROUP BY, sessionisation or join of all the events, with no watermark.
[[nodiscard]] std::map<std::string, std::string> batch_answer(const Scenario& scenario);

}  // namespace wmark::test
