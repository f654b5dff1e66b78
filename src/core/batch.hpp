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

// The position of a record in Batch::text.
struct Record {
  uint32_t begin = 0;
  uint32_t end = 0;   // Before the line break.
  uint32_t line = 0;  // Counted from the batch's first line.
  // Under --unnest, a 1-based index into Batch::elements; otherwise 0. Events from one record share
  // the other members.
  uint32_t element = 0;

  [[nodiscard]] bool is_sibling_of(const Record& other) const {
    return element != 0 && begin == other.begin;
  }
};

// Byte offsets of an unnested element and of its array, within their record.
struct Element {
  uint32_t array_begin = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t array_end = 0;
  // JSON null members for fields that the element lacks. Without them, `text_alone` would let the
  // element inherit those fields from its record.
  std::string nulls;
};

struct BadRecord {
  size_t before_row = 0;
  Record record;
  std::string problem;
  bool can_skip = true;       // False if it may have swallowed adjacent records.
  bool is_malformed = false;  // Not JSON, or not a JSON object.
};

// A field that the last events of a batch lack.
struct AbsentField {
  size_t field = 0;  // Index among the projection's fields.
  size_t events = 0;
};

// A notation that all of a field's numbers must share, with the first record in the batch to use
// it.
struct Convention {
  enum class Kind : char { currency = '$', decimal_mark = '.' };

  size_t field = 0;  // Index among the projection's fields.
  Kind kind = Kind::currency;
  std::string sign;  // A point is listed only where it was assumed, as for 1.234.
  Record record;
};

// What a decoder noticed in one batch but can be judged only against the whole stream.
struct Findings {
  std::vector<Convention> conventions;
  int64_t ambiguous_times = 0;  // Local event times in an hour that a clock change repeated.
  std::string false_epoch;      // A message, if the first times do not look like epoch numbers.
  bool keeps_epoch = false;     // The times must be read as epoch numbers despite `false_epoch`.
};

// Consecutive events of one source, with one column for each requested field.
struct Batch {
  std::vector<Element> elements;  // Under --unnest.
  std::vector<Time> event_time;
  std::vector<Time> ingest_time;              // kNoTime where there is none.
  std::vector<std::vector<Decimal>> numbers;  // Null where there is none.
  std::vector<std::vector<Key>> keys;
  // Empty, unless a backfill has accounted for some of the events already.
  std::vector<uint8_t> is_backfilled;

  std::string_view source;  // The source's name.
  std::string_view header;  // The prefix that makes copied records valid input again.
  std::string_view text;
  int64_t first_line = 1;
  std::vector<Record> records;
  std::vector<BadRecord> bad;
  bool has_decimal_commas = false;
  Findings findings;
  std::vector<AbsentField> absent_at_end;  // Only the amount and fields that the user named.
  std::vector<std::string> last_names;     // The last event's fields, if any is absent.
  Arena arena;                             // Owns the long keys that do not point into `text`.

  [[nodiscard]] size_t size() const { return event_time.size(); }
  [[nodiscard]] int64_t line_of(const Record& record) const { return first_line + record.line; }
  // "orders.jsonl:4812"
  [[nodiscard]] std::string place_of(const Record& record) const {
    return std::string(source) + ":" + std::to_string(line_of(record));
  }
  [[nodiscard]] std::string_view text_of(const Record& record) const {
    return text.substr(record.begin, record.end - record.begin);
  }
  // Like `text_of`, but drops the array's other elements, so the text decodes to this event only.
  [[nodiscard]] std::string text_alone(const Record& record) const {
    const std::string_view whole = text_of(record);
    if (record.element == 0) return std::string(whole);
    const auto& [array_begin, begin, end, array_end, nulls] = elements[record.element - 1];
    std::string element(whole.substr(begin, end - begin));
    if (!nulls.empty()) {
      const bool is_empty = !element.contains('"');
      element.insert(1, nulls, 0, nulls.size() - (is_empty ? 1 : 0));
    }
    return std::string(whole.substr(0, array_begin + 1))
        .append(element)
        .append(whole.substr(array_end - 1));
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
