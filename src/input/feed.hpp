#pragma once

#include <string>
#include <vector>

#include "input/kafka/options.hpp"

namespace wmark {

// A source whose cursors come while it is being read: topics, or followed files.
class Feed {
 public:
  Feed() = default;
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  // Adds the cursors that have come. Called before each delivery, and does not wait for any.
  virtual void attend() = 0;

  [[nodiscard]] virtual bool is_reachable() const { return true; }
  [[nodiscard]] virtual std::vector<Backlog> backlogs() const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> held_back() const { return {}; }
};

}  // namespace wmark
