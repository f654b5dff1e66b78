#include "input/formats/csv_splitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/json_splitter.hpp"

namespace wmark {
namespace {

// Leaves doubled quotes as they are. Sets `was_quoted`.
std::string_view strip_cell(std::string_view cell, bool& was_quoted) {
  const auto is_blank = [](char c) { return static_cast<uint8_t>(c) <= ' '; };
  if (cell.empty() || is_blank(cell.front()) || is_blank(cell.back())) [[unlikely]] {
    cell = trim(cell);
  }
  was_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return was_quoted ? std::string_view(cell.data() + 1, cell.size() - 2) : cell;
}

bool is_csv_text(std::string_view text) {
  return is_utf8(text) && text.find('\0') == std::string_view::npos;
}

class CsvSplitter : public Splitter {
 public:
  explicit CsvSplitter(CsvLayout layout) : layout_(std::move(layout)) {
    // A header may end with separators that its rows lack.
    while (layout_.names.size() > 1 && layout_.names.back().empty()) layout_.names.pop_back();
    blank_ = std::string(" \t\r\"") + layout_.dialect.separator;
  }

  uint32_t split(Batch& batch, CellTable& cells) override {
    const std::string_view text = batch.text;
    tokenize_csv(text, layout_.dialect, tokens_);
    const bool is_sound = is_csv_text(text) && tokens_.suspects.empty() &&  //
                          !tokens_.ends_inside_quotes;
    Record record;
    uint32_t first_cell = 0;
    for (const uint32_t row_end : tokens_.row_ends) {
      const std::span<const uint32_t> ends(&tokens_.cell_ends[first_cell], row_end - first_cell);
      record.end = ends.back();
      const std::string_view row(text.data() + record.begin, record.end - record.begin);
      const uint32_t inner_lines =
          tokens_.has_quoted_newlines ? static_cast<uint32_t>(count_byte(row, newline())) : 0;
      if ((is_sound && ends.size() == layout_.names.size()) || passes_checks(record, ends, batch)) {
        add_row(record, ends, batch, cells);
      }
      record = {record.end + 1, 0, record.line + inner_lines + 1};
      first_cell = row_end;
    }
    return text.ends_with(newline()) || record.line == 0 ? record.line : record.line - 1;
  }

  std::vector<std::string> field_names(std::string_view /*record*/) override {
    return layout_.names;
  }

 private:
  [[nodiscard]] char newline() const { return layout_.dialect.newline; }

  // Empty rows, and the headers of files that were joined, are not records.
  [[nodiscard]] bool is_filler(std::string_view row) const {
    if (row.starts_with(kByteOrderMark)) row.remove_prefix(kByteOrderMark.size());
    return row.find_first_not_of(blank_) == std::string_view::npos ||
           trim_end(row) == trim_end(layout_.header);
  }

  void add_row(const Record& record, std::span<const uint32_t> ends, Batch& batch,
               CellTable& cells) const {
    const std::span<Cell> row = cells.write_row(batch.records.size());
    for (size_t field = 0; field < row.size(); ++field) {
      const size_t column = layout_.column_of_field[field];
      if (column == kNoColumn) {
        row[field] = {};
        continue;
      }
      const uint32_t begin = column == 0 ? record.begin : ends[column - 1] + 1;
      const std::string_view cell(batch.text.data() + begin, ends[column] - begin);
      bool was_quoted = false;
      const std::string_view value = tokens_.has_doubled_quotes ? csv_value(cell, batch.arena)
                                                                : strip_cell(cell, was_quoted);
      // \N is how PostgreSQL, MySQL and ClickHouse write a null.
      row[field] = {value.empty() || value == "\\N" ? Cell::Kind::null : Cell::Kind::text, value};
    }
    // The first field is the event time, so this looks at almost no row that is a record.
    const bool looks_like_time = row[0].size > 0 && is_digit(row[0].data[0]);
    if (looks_like_time || !is_filler(batch.text_of(record))) batch.records.push_back(record);
  }

  bool passes_checks(const Record& record, std::span<const uint32_t> ends, Batch& batch) const {
    const std::string_view row = batch.text_of(record);
    std::string problem;
    if (tokens_.ends_inside_quotes && record.end == batch.text.size()) {
      problem = "a quote is never closed";
    } else if (has_text_after_quote(record, ends, batch.text)) {
      problem = "text follows a closing quote; a quote inside a quoted cell must be doubled";
    } else if (is_filler(row)) {
      return false;
    } else if (!is_csv_text(row)) {
      problem = kNotUtf8;
    } else if (!has_right_cells(ends, batch.text)) {
      problem = fmt::format("the row has {}, but the header has {}",
                            count_of(std::ssize(ends), "cell"), layout_.names.size());
    } else {
      return true;
    }
    const bool may_hold_others = trim_end(row).find(newline()) != std::string_view::npos;
    batch.bad.push_back({batch.records.size(), record, problem, !may_hold_others});
    return false;
  }

  [[nodiscard]] bool has_text_after_quote(const Record& record, std::span<const uint32_t> ends,
                                          std::string_view text) const {
    auto suspect = std::ranges::lower_bound(tokens_.suspects, record.begin);
    for (; suspect != tokens_.suspects.end() && *suspect < record.end; ++suspect) {
      const uint32_t cell_end = *std::ranges::lower_bound(ends, *suspect);
      if (!trim(text.substr(*suspect, cell_end - *suspect)).empty()) return true;
    }
    return false;
  }

  [[nodiscard]] bool has_right_cells(std::span<const uint32_t> ends, std::string_view text) const {
    if (ends.size() < layout_.names.size()) return false;
    const uint32_t named_end = ends[layout_.names.size() - 1];
    const std::string_view extra = text.substr(named_end, ends.back() - named_end);
    return extra.find_first_not_of(blank_) == std::string_view::npos;
  }

  CsvLayout layout_;
  std::string blank_;
  CsvTokens tokens_;
};

}  // namespace

std::unique_ptr<Splitter> make_csv_splitter(CsvLayout layout) {
  return std::make_unique<CsvSplitter>(std::move(layout));
}

std::string_view csv_value(std::string_view cell, Arena& arena) {
  bool was_quoted = false;
  const std::string_view value = strip_cell(cell, was_quoted);
  if (!was_quoted || value.find('"') == std::string_view::npos) return value;
  std::string single;
  for (size_t at = 0; at < value.size(); at += value[at] == '"' ? 2 : 1) single += value[at];
  return arena.keep(single);
}

}  // namespace wmark
