#include "input/formats/csv_splitter.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/scan/byte_count.hpp"
#include "input/formats/utf8.hpp"

namespace wmark {
namespace {

// Leaves doubled quotes as they are. Sets `was_quoted`.
[[gnu::always_inline]] inline std::string_view strip_lexeme(std::string_view lexeme,
                                                            bool& was_quoted) {
  const auto is_blank = [](char c) { return static_cast<uint8_t>(c) <= ' '; };
  if (lexeme.empty() || is_blank(lexeme.front()) || is_blank(lexeme.back())) [[unlikely]] {
    lexeme = trim(lexeme);
  }
  was_quoted = lexeme.size() >= 2 && lexeme.front() == '"' && lexeme.back() == '"';
  return was_quoted ? std::string_view(lexeme.data() + 1, lexeme.size() - 2) : lexeme;
}

class CsvSplitter : public Splitter {
 public:
  explicit CsvSplitter(CsvLayout layout) : layout_(std::move(layout)) {
    // A header may end with separators that its rows lack.
    while (layout_.names.size() > 1 && layout_.names.back().empty()) layout_.names.pop_back();
    blank_ = std::string(" \t\r\"") + layout_.dialect.separator;
    if (layout_.times) times_.emplace(*layout_.times);
  }

  uint32_t split(Batch& batch, LexemeTable& lexemes) override {
    const std::string_view text = batch.text;
    tokenize_csv(text, layout_.dialect, tokens_);
    lexemes.is_all_utf8 = is_utf8(text);
    const uint32_t lines = find_records(batch);
    lexemes.make_room(batch.records.size() + 1);
    const auto fill = [&](size_t field) {
      fill_column(layout_.column_of_field[field], batch, lexemes.column(field));
    };
    fill(0);
    for (size_t field = drop_filler(batch, lexemes.column(0)) ? 0 : 1; field < lexemes.fields();
         ++field) {
      fill(field);
    }
    return text.ends_with(newline()) || lines == 0 ? lines : lines - 1;
  }

  std::vector<std::string> field_names(std::string_view /*record*/) override {
    std::vector<std::string> names = layout_.names;
    for (std::string& name : names) name = as_utf8(name);
    return names;
  }

 private:
  [[nodiscard]] char newline() const { return layout_.dialect.newline; }

  uint32_t find_records(Batch& batch) {
    const bool is_sound =
        !batch.text.contains('\0') && tokens_.suspects.empty() && !tokens_.ends_inside_quotes;
    const size_t sound_lexemes = is_sound ? layout_.names.size() : 0;
    const bool has_quoted_newlines = tokens_.has_quoted_newlines;
    const uint32_t* const lexeme_ends = tokens_.lexeme_ends.data();
    batch.records.resize(tokens_.row_ends.size());
    first_lexemes_.resize(tokens_.row_ends.size());
    size_t rows = 0;
    uint32_t begin = 0;
    uint32_t line = 0;
    uint32_t first_lexeme = 0;
    for (const uint32_t row_end : tokens_.row_ends) {
      const std::span<const uint32_t> ends(lexeme_ends + first_lexeme, lexeme_ends + row_end);
      const Record& record = batch.records[rows] = {begin, ends.back(), line++};
      const size_t breaks = has_quoted_newlines ? count_byte(batch.text_of(record), newline()) : 0;
      line += static_cast<uint32_t>(breaks);
      first_lexemes_[rows] = first_lexeme;
      if ((ends.size() == sound_lexemes && breaks == 0) || passes_checks(record, ends, batch))
        ++rows;
      begin = ends.back() + 1;
      first_lexeme = row_end;
    }
    batch.records.resize(rows);
    first_lexemes_.resize(rows);
    return line;
  }

  // Empty rows, and the headers of files that were joined, are not records.
  [[nodiscard]] bool is_filler(std::string_view row) const {
    if (row.starts_with(kByteOrderMark)) row.remove_prefix(kByteOrderMark.size());
    return row.find_first_not_of(blank_) == std::string_view::npos ||
           trim_end(row) == trim_end(layout_.header);
  }

  // A row that is no record is a header if it names the event time, or if it names another column
  // that is read and holds no number. Rows under a changed one would be read by the wrong columns.
  enum class Heading { none, same, changed };
  [[nodiscard]] Heading heading_in(std::string_view row) const {
    if (row.starts_with(kByteOrderMark)) row.remove_prefix(kByteOrderMark.size());
    const auto is_same = [](const std::string& one, const std::string& other) {
      return loose_name(one) == loose_name(other);
    };
    const auto is_read = [&](const std::string& name) {
      return std::ranges::any_of(layout_.column_of_field, [&](size_t column) {
        return column < layout_.names.size() && is_same(name, layout_.names[column]);
      });
    };
    const auto is_time = [&](const std::string& name) {
      const size_t column = layout_.column_of_field[0];
      return column != kNoColumn && is_same(name, layout_.names[column]);
    };
    const auto is_numeric = [](const std::string& lexeme) {
      return !lexeme.empty() && is_digit(lexeme[0]);
    };
    for (const char separator : kCsvSeparators) {
      const auto names = first_csv_row(row, {separator, newline(), layout_.dialect.quoting}).names;
      if (separator == layout_.dialect.separator &&
          std::ranges::equal(names, layout_.names, is_same))
        return Heading::same;
      if (std::ranges::any_of(names, is_time) ||
          (std::ranges::none_of(names, is_numeric) && std::ranges::any_of(names, is_read)))
        return Heading::changed;
    }
    return Heading::none;
  }

  // Returns whether the row is a header, and reports one that has changed.
  bool take_header(const Record& record, Batch& batch) const {
    const Heading heading = heading_in(batch.text_of(record));
    if (heading == Heading::changed) {
      batch.bad.push_back({.record = record,
                           .problem = "the header changes to " +
                                      in_quotes(trim(batch.text_of(record))) +
                                      "; move it and the rows under it to a file of their own",
                           .can_skip = false});
    }
    return heading != Heading::none;
  }

  void fill_column(size_t column, Batch& batch, Lexeme* lexemes) const {
    if (column == kNoColumn) {
      std::fill_n(lexemes, first_lexemes_.size(), Lexeme());
      return;
    }
    const char* const text = batch.text.data();
    const uint32_t* const ends = tokens_.lexeme_ends.data() + column;
    const bool has_doubled_quotes = tokens_.has_doubled_quotes;
    const bool is_unusual = layout_.dialect.quoting != Quoting::doubled;
    for (const uint32_t first : first_lexemes_) {
      const uint32_t begin = first + column == 0 ? 0 : (ends + first)[-1] + 1;
      const std::string_view lexeme(text + begin, ends[first] - begin);
      bool was_quoted = false;
      std::string_view value = strip_lexeme(lexeme, was_quoted);
      if ((was_quoted && has_doubled_quotes) || is_unusual)
        value = csv_value(lexeme, layout_.dialect, batch.arena);
      // \N is how PostgreSQL, MySQL and ClickHouse write a null.
      const bool is_null = value.empty() || (value[0] == '\\' && value == "\\N");
      *lexemes++ = {is_null ? Lexeme::Kind::null : Lexeme::Kind::text, value};
    }
  }

  // Returns whether there were any. Only rows whose first field, the event time, does not begin
  // with a digit need a closer look.
  bool drop_filler(Batch& batch, const Lexeme* times) {
    const auto is_record = [&](size_t row) {
      if (times[row].size > 0 && is_digit(times[row].data[0])) [[likely]]
        return true;
      return !is_filler(batch.text_of(batch.records[row])) &&
             (std::ranges::any_of(times[row].text(), is_digit) ||
              !take_header(batch.records[row], batch));
    };
    const size_t rows = batch.records.size();
    size_t kept = 0;
    while (kept < rows && is_record(kept)) ++kept;
    if (kept == rows) return false;
    for (size_t row = kept + 1; row < rows; ++row) {
      if (!is_record(row)) continue;
      batch.records[kept] = batch.records[row];
      first_lexemes_[kept++] = first_lexemes_[row];
    }
    batch.records.resize(kept);
    first_lexemes_.resize(kept);
    return true;
  }

  [[gnu::noinline]] bool passes_checks(const Record& record, std::span<const uint32_t> ends,
                                       Batch& batch) const {
    const std::string_view row = batch.text_of(record);
    std::string problem;
    if (tokens_.ends_inside_quotes && record.end == batch.text.size()) {
      problem = "a quote is never closed; if quotes are plain text here, give --quote none";
    } else if (has_text_after_quote(record, ends, batch.text)) {
      problem =
          row.contains("\\\"") && layout_.dialect.quoting == Quoting::doubled
              ? "text follows a closing quote; if a backslash escapes quotes here, give --quote "
                "backslash"
              : "text follows a closing quote; a quote inside a quoted cell must be doubled, or if "
                "quotes are plain text here, give --quote none";
    } else if (is_filler(row)) {
      return false;
    } else if (row.contains('\0')) {
      problem = "the row holds a zero byte";
    } else if (holds_whole_rows(row)) {
      problem =
          "a quoted cell holds what look like whole rows; if quotes are plain text here, give "
          "--quote none, or if the cell is meant so, --quote double";
    } else if (!has_right_lexemes(ends, batch.text)) {
      problem = fmt::format("the row has {}, but the header has {}",
                            count_of(std::ssize(ends), "cell"), layout_.names.size());
      if (row.contains('\\') && layout_.times)
        problem += "; if a backslash escapes quotes or separators here, give --quote backslash";
    } else {
      return true;
    }
    if (take_header(record, batch)) return false;
    const bool may_hold_others = trim_end(row).contains(newline());
    batch.bad.push_back({.record = record, .problem = problem, .can_skip = !may_hold_others});
    return false;
  }

  // Whether two of the record's lines would be rows if quotes were text: they have the header's
  // cells, and times within a year of each other. A cell that merely has line breaks gives one.
  [[nodiscard]] bool holds_whole_rows(std::string_view record) const {
    if (!times_ || !record.contains(newline())) return false;
    const size_t column = layout_.column_of_field[0];
    const bool doubles_quotes = record.contains(R"("")");
    std::optional<Time> last;
    for (const auto line :
         absl::StrSplit(absl::string_view(record.data(), record.size()), newline())) {
      const std::vector<std::string> lexemes = absl::StrSplit(line, layout_.dialect.separator);
      const auto is_blank = [](const std::string& lexeme) { return trim(lexeme).empty(); };
      const bool has_lexemes =
          lexemes.size() >= layout_.names.size() &&
          std::all_of(lexemes.begin() + std::ssize(layout_.names), lexemes.end(), is_blank);
      Parsed<Time> time{.problem = has_lexemes ? nullptr : ""};
      if (bool was_quoted = false; has_lexemes && column != kNoColumn) {
        const std::string_view lexeme = strip_lexeme(lexemes[column], was_quoted);
        time =
            times_->parse(lexeme, lexeme.contains(',') ? DecimalMark::comma : DecimalMark::point);
      }
      // A writer that doubles its quotes meant them, unless the first line too is a row.
      if (!time && !last && doubles_quotes) return false;
      if (!time) continue;
      if (last && std::abs(time.value - *last) <= 366 * kDay) return true;
      last = time.value;
    }
    return false;
  }

  [[nodiscard]] bool has_text_after_quote(const Record& record, std::span<const uint32_t> ends,
                                          std::string_view text) const {
    auto suspect = std::ranges::lower_bound(tokens_.suspects, record.begin);
    for (; suspect != tokens_.suspects.end() && *suspect < record.end; ++suspect) {
      const uint32_t lexeme_end = *std::ranges::lower_bound(ends, *suspect);
      if (!trim(text.substr(*suspect, lexeme_end - *suspect)).empty()) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_right_lexemes(std::span<const uint32_t> ends,
                                       std::string_view text) const {
    if (ends.size() < layout_.names.size()) return false;
    const uint32_t named_end = ends[layout_.names.size() - 1];
    const std::string_view extra = text.substr(named_end, ends.back() - named_end);
    return extra.find_first_not_of(blank_) == std::string_view::npos;
  }

  CsvLayout layout_;
  std::string blank_;
  std::optional<TimeParser> times_;
  CsvTokens tokens_;
  std::vector<uint32_t> first_lexemes_;  // For each record, an index in the tokens' `lexeme_ends`.
};

}  // namespace

std::unique_ptr<Splitter> make_csv_splitter(CsvLayout layout) {
  return std::make_unique<CsvSplitter>(std::move(layout));
}

CsvLayout first_csv_row(std::string_view text, CsvDialect dialect) {
  size_t length = 0;
  QuoteState quotes;
  for (size_t end = 0; end == 0 && length < text.size();) {
    const size_t from = length;
    length = std::min(text.find(dialect.newline, from), text.size() - 1) + 1;
    end = find_last_csv_row_end(text.substr(0, length), from, dialect, quotes);
  }
  CsvTokens tokens;
  tokenize_csv(text.substr(0, length), dialect, tokens);
  CsvLayout layout{.dialect = dialect};
  if (tokens.ends_inside_quotes) return layout;
  Arena arena;
  for (uint32_t lexeme = 0, begin = 0; lexeme < tokens.row_ends[0]; ++lexeme) {
    const uint32_t end = tokens.lexeme_ends[lexeme];
    layout.names.emplace_back(csv_value(text.substr(begin, end - begin), dialect, arena));
    begin = end + 1;
  }
  layout.header = text.substr(0, tokens.lexeme_ends[tokens.row_ends[0] - 1]);
  return layout;
}

std::string_view csv_value(std::string_view lexeme, CsvDialect dialect, Arena& arena) {
  if (dialect.quoting == Quoting::none) return trim(lexeme);
  bool was_quoted = false;
  const std::string_view value = strip_lexeme(lexeme, was_quoted);
  const std::string escapable{'"', '\\', dialect.separator, dialect.newline};
  const auto is_escape = [&](size_t at) {
    if (value[at] == '"') return was_quoted;
    return value[at] == '\\' && dialect.quoting == Quoting::backslash && at + 1 < value.size() &&
           escapable.contains(value[at + 1]);
  };
  if (value.find_first_of("\"\\") == std::string_view::npos) return value;
  std::string plain;
  for (size_t at = 0; at < value.size(); ++at) {
    at += is_escape(at) && at + 1 < value.size() ? 1 : 0;
    plain += value[at];
  }
  return arena.keep(plain);
}

}  // namespace wmark
