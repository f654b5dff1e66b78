#pragma once

#include <functional>
#include <string>

#include "core/error.hpp"

namespace wmark {

// What a job may ask of the program that runs it.
struct Environment {
  Notify notify = [](const std::string&) {};
  // Shows a line that the next one replaces. An empty one clears it.
  std::function<void(const std::string&)> show_progress;
  // Polled between batches. May throw.
  std::function<bool()> wants_stop = [] { return false; };

  // For work that cannot stop cleanly before its input ends.
  void throw_if_stopped() const {
    if (wants_stop()) throw Error(ErrorKind::failure, "interrupted");
  }
};

}  // namespace wmark
