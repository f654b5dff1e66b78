#pragma once

#include <string>
#include <vector>

#include "input/kafka/options.hpp"

namespace wmark {

// A source that adds cursors to the Merge while the job runs: topics, or followed files.
class Feed {
 public:
  Feed() = default;
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  // Adds a cursor for each new partition or changed file. It is called before each pump, and never
  // waits.
  virtual void attend() = 0;

  [[nodiscard]] virtual bool is_reachable() const { return true; }
  [[nodiscard]] virtual std::vector<Backlog> backlogs() const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> held_back() const { return {}; }
};

}  // namespace wmark
