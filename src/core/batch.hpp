#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/arena.hpp"
#include "core/decimal.hpp"
#include "core/key.hpp"
#include "core/time.hpp"

namespace wmark {

// Where a record stands in its batch's text.
struct Record {
  uint32_t begin = 0;
  uint32_t end = 0;   // Before the line break.
  uint32_t line = 0;  // Counted from the batch's first line.
};

struct BadRecord {
  size_t before_row = 0;
  Record record;
  std::string problem;
  bool can_skip = true;  // Not if it may have swallowed its neighbours.
};

// A field that the last events of a batch lack.
struct AbsentField {
  size_t field = 0;  // Among the projection's.
  size_t events = 0;
};

// Consecutive events of one source, a column for each thing that was asked of them.
struct Batch {
  std::vector<Time> event_time;
  std::vector<Time> ingest_time;              // kNoTime where there is none.
  std::vector<std::vector<Decimal>> numbers;  // Null where there is none.
  std::vector<std::vector<Key>> keys;
  // Empty, unless a backfill has accounted for some of the events already.
  std::vector<uint8_t> is_backfilled;

  std::string_view source;  // Its name.
  std::string_view header;  // What must come before records for them to be valid input again.
  std::string_view text;
  int64_t first_line = 1;
  std::vector<Record> records;
  std::vector<BadRecord> bad;
  std::vector<AbsentField> absent_at_end;  // Only the amount and fields that the user named.
  std::vector<std::string> last_names;     // The last event's fields, if any is absent.
  Arena arena;                             // Holds the long keys that `text` does not.

  [[nodiscard]] size_t size() const { return event_time.size(); }
  [[nodiscard]] int64_t line_of(const Record& record) const { return first_line + record.line; }
  // "orders.jsonl:4812"
  [[nodiscard]] std::string place_of(const Record& record) const {
    return std::string(source) + ":" + std::to_string(line_of(record));
  }
  [[nodiscard]] std::string_view text_of(const Record& record) const {
    return text.substr(record.begin, record.end - record.begin);
  }
};

// Rows [begin, end) of a batch.
struct Events {
  const Batch* batch = nullptr;
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
};

}  // namespace wmark
