#pragma once

#include <cstdint>

#include "core/time.hpp"
#include "output/output.hpp"

namespace wmark {

struct SampleSpec {
  int64_t events = 5000;
  int64_t seed = 1;
  int64_t keys = 5;
  int64_t users = 500;
  Duration span = 2 * kHour;
};

// Writes JSON Lines in arrival order, from 2026-01-01T00:00:00Z. It uses only integer arithmetic,
// so the bytes are the same on every platform.
void write_sample_stream(const SampleSpec& spec, Output& out);

}  // namespace wmark
