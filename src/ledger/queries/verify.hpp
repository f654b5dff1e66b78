#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wmark {

struct Verification {
  int64_t rows = 0;
  int64_t windows = 0;
  int64_t events = 0;
  bool counters_were_checked = false;  // Not for joins, nor hops that do not divide their size.
  std::vector<std::string> problems;   // The first few.
};

// Reads the whole ledger. Damage is a problem that it reports, not an error.
[[nodiscard]] Verification verify(const std::string& ledger_path);

}  // namespace wmark
