#pragma once

#include <functional>

#include "job/environment.hpp"
#include "output/output.hpp"

namespace wmark {

// Where a command's results and messages go. Each front end makes its own.
struct Console {
  Output& out;
  Environment environment;
  // From this call on, SIGINT and SIGTERM do not kill, but make `environment.wants_stop` true.
  std::function<void()> catch_signals = [] {};
};

}  // namespace wmark
