#pragma once

#include <cstdint>

#include "input/input.hpp"
#include "job/environment.hpp"

namespace wmark {

// Shows the progress of a long job, updated a few times a second.
class Progress {
 public:
  explicit Progress(const Environment& environment) : environment_(environment) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(int64_t events, const Input& input);

 private:
  const Environment& environment_;
  Duration next_update_ = steady_clock() + 700 * kMillisecond;
};

}  // namespace wmark
