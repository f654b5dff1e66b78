#pragma once

#include <cstddef>
#include <optional>

#include "core/decimal_parser.hpp"
#include "core/time_parser.hpp"
#include "input/projection.hpp"

namespace wmark {

enum class InputFormat { guess, json_lines, json_array, csv, tsv };

// How bytes become batches.
struct ReadOptions {
  Projection projection;
  InputFormat format = InputFormat::guess;
  TimeSyntax times;
  std::optional<DecimalMark> decimal_mark;
  bool copies_records = false;  // Even a table's rows then need text, of all their columns.
  size_t threads = 1;
  // A block, its index and its columns then fit in one core's cache.
  size_t block_bytes = size_t{128} << 10;
};

}  // namespace wmark
