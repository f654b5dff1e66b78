#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/decimal_parser.hpp"
#include "core/time_parser.hpp"
#include "input/formats/scan/csv_scan.hpp"
#include "input/projection.hpp"

namespace wmark {

struct Decoding;

// When more files than this are read in step, the rest get small blocks, to bound memory.
inline constexpr size_t kMostFilesWithWholeBlocks = 64;

enum class InputFormat { guess, json_lines, json, csv, tsv };

// How bytes become batches.
struct ReadOptions {
  Projection projection;
  InputFormat format = InputFormat::guess;
  TimeSyntax times;
  std::optional<DecimalMark> decimal_mark;
  std::optional<Quoting> quoting;
  std::string encoding;  // By iconv's name; empty for UTF-8.
  std::string unnest;    // The field whose elements are the events, if any.
  std::string currency;  // If given, an amount with another sign is a bad record.
  // The audits promise to read JSON's whole `event_time` and `ingest_time` as seconds, however
  // small.
  bool keeps_whole_seconds = false;
  bool copies_records = false;  // Records are written out, so a table's rows are made text.
  size_t threads = 1;
  Decoding* decoding = nullptr;  // Set by an Input. Without it, a reader has threads of its own.
  // By default a block, its index and its columns fit in one core's cache.
  size_t block_bytes = size_t{128} << 10;

  [[nodiscard]] bool takes_currency(std::string_view sign) const {
    return currency.empty() || sign.empty() || sign == currency;
  }
};

}  // namespace wmark
