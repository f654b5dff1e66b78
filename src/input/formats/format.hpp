#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/batch.hpp"
#include "core/decimal_parser.hpp"
#include "input/projection.hpp"

namespace wmark {

inline constexpr size_t kMaxRecordBytes = size_t{64} << 20;
inline constexpr int kMaxNesting = 1024;

// Text that is split must be followed by this many readable bytes, which are zeros unless it ends
// with a line break.
inline constexpr size_t kTextPadding = 96;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The raw text of one field of one record: found and unquoted by a Splitter, but not yet converted
// to a time, a number or a key. Eight bytes from its start can be read.
struct Lexeme {
  enum class Kind : uint32_t {
    absent,
    null,
    text,
    unescaped,   // Text that may hold a zero byte.
    literal,     // JSON without quotes, whose spelling has not been checked.
    unreadable,  // An object or an array as written, or a string with a bad escape.
  };

  Lexeme() = default;
  Lexeme(Kind lexeme_kind, std::string_view text)
      : data(text.data()), size(static_cast<uint32_t>(text.size())), kind(lexeme_kind) {}

  static Lexeme of_literal(std::string_view text) {
    const bool is_null = std::memcmp(text.data(), "null", 4) == 0 && text.size() == 4;
    if (is_null) [[unlikely]] {
      return {Kind::null, text};
    }
    return {Kind::literal, text};
  }

  [[nodiscard]] std::string_view text() const { return {data, size}; }
  [[nodiscard]] bool has_value() const { return kind > Kind::null; }

  const char* data = nullptr;
  uint32_t size = 0;
  Kind kind = Kind::absent;
};

// A column for each field, and a lexeme in it for each record.
class LexemeTable {
 public:
  explicit LexemeTable(size_t fields) : columns_(fields) {}

  // It does not clear the lexemes, so a Splitter must write every one of its rows.
  void make_room(size_t rows) {
    if (rows <= rows_) return;
    rows_ = rows + rows / 2;
    for (auto& lexemes : columns_) lexemes.resize(rows_);
  }

  [[nodiscard]] size_t fields() const { return columns_.size(); }
  [[nodiscard]] Lexeme* column(size_t field) { return columns_[field].data(); }
  [[nodiscard]] const Lexeme& at(size_t row, size_t field) const { return columns_[field][row]; }

  // False if a lexeme may hold bytes that are not UTF-8. Elsewhere in a block they do no harm.
  bool is_all_utf8 = true;

 private:
  std::vector<std::vector<Lexeme>> columns_;
  size_t rows_ = 0;
};

// Finds the records in a block and the wanted fields in each. Every thread has its own.
class Splitter {
 public:
  Splitter() = default;
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  virtual ~Splitter() = default;

  // Splits `batch.text` into `batch.records` and `lexemes`, and adds to `batch.bad`. Returns how
  // many lines the text ends.
  virtual uint32_t split(Batch& batch, LexemeTable& lexemes) = 0;

  [[nodiscard]] virtual std::vector<std::string> field_names(std::string_view record) = 0;
  // What to do about a record that lacks the event time, as the end of a sentence.
  [[nodiscard]] virtual std::string advice_on_missing_time(std::string_view /*record*/) {
    return "name it with --event-time";
  }
};

// One source's format, as found at its start.
class Format {
 public:
  Format() = default;
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  virtual ~Format() = default;

  // Returns the offset past the last record that ends in `text` after `from`, or 0. Calls cover
  // each byte of the source once and in order, so a format may carry state such as an open quote.
  // `text` always begins with a record.
  virtual size_t find_last_record_end(std::string_view text, size_t from) = 0;

  // Why a record may have outgrown the limit, as the end of a sentence.
  [[nodiscard]] virtual std::string_view long_record_hint() const { return ""; }

  // Any thread may call this.
  [[nodiscard]] virtual std::unique_ptr<Splitter> make_splitter() const = 0;

  std::string header;
  int64_t first_line = 1;  // Of the records.
  DecimalMark decimal_mark = DecimalMark::likely_point;
  bool is_recodable = false;           // It is a text file, to which --encoding applies.
  bool is_json_lines = false;          // Such sources can share a Decoder.
  bool is_array = false;               // A JSON array, which is invalid until fully written.
  bool records_show_their_end = true;  // A last record needs no line break to be whole.
};

}  // namespace wmark
