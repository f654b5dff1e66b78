#pragma once

#include <gmock/gmock.h>

#include <string>

#include "support/outcome.hpp"

namespace wmark::test {

// Matches an Outcome with this exit code, no result, and a message that holds `text`.
MATCHER_P2(FailsWith, code, text, "") {  // NOLINT(readability-identifier-naming)
  const Outcome& outcome = arg;
  return outcome.code == code && outcome.out.empty() && outcome.err.find(text) != std::string::npos;
}

}  // namespace wmark::test
