#pragma once

#include <cstdint>
#include <string>

#include "support/random.hpp"

namespace wmark::test {

// While it lives, SQLite's files are on a disk that fails after a number of writes and syncs.
class FaultyDisk {
 public:
  enum class Fault {
    fills,        // Writes fail from then on.
    loses_power,  // Everything fails, and what was not synced may be lost.
  };

  FaultyDisk(Fault fault, int64_t operations);
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  [[nodiscard]] static bool has_failed();

  // After a loss of power: leaves each file of the ledger as it was last synced, with some of the
  // later writes.
  static void restart(const std::string& ledger, Random& random);
};

}  // namespace wmark::test
