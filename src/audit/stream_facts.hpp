#pragma once

#include <cstdint>
#include <string>

#include "core/time.hpp"

namespace wmark {

// What one reading of a stream shows, whatever its windows.
struct StreamFacts {
  int64_t events = 0;
  int64_t out_of_order = 0;  // Earlier than the newest event time before them.
  int64_t advances = 0;      // Raised the newest event time.
  int64_t future = 0;        // Kept from advancing the watermark by --max-future.
  int64_t duplicates = 0;
  int64_t bad = 0;  // Records that were skipped.
  Time newest = kNoTime;
  Time final_watermark = kNoTime;
};

}  // namespace wmark
