#include "input/formats/csv_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/text.hpp"
#include "input/formats/csv_splitter.hpp"
#include "input/formats/json_format.hpp"
#include "input/formats/utf8.hpp"
#include "input/path_fields.hpp"

namespace wmark {
namespace {

constexpr int64_t kMostTitleLines = 50;
constexpr size_t kMostHeaderBytes = 4 << 20;
constexpr size_t kSampleBytes = 64 << 10;

class CsvFormat : public Format {
 public:
  explicit CsvFormat(CsvLayout layout) : layout_(std::move(layout)) {
    header = layout_.header;
    records_show_their_end = false;
  }

  size_t find_last_record_end(std::string_view text, size_t from) override {
    return find_last_csv_row_end(text, from, layout_.dialect, quotes_);
  }

  [[nodiscard]] std::string_view long_record_hint() const override {
    return quotes_.inside
               ? "; a quote is never closed; if quotes are plain text here, give --quote none"
               : "";
  }

  [[nodiscard]] std::unique_ptr<Splitter> make_splitter() const override {
    return make_csv_splitter(layout_);
  }

 private:
  CsvLayout layout_;
  QuoteState quotes_;
};

struct HeaderCandidate {
  CsvLayout layout;
  size_t offset = 0;
  int64_t line = 1;
};

std::vector<size_t> columns_named(const std::vector<std::string>& names, const std::string& name) {
  std::vector<size_t> exact;
  std::vector<size_t> loose;
  const std::string wanted = loose_name(name);
  for (size_t column = 0; column < names.size(); ++column) {
    if (names[column] == name) exact.push_back(column);
    if (loose_name(names[column]) == wanted) loose.push_back(column);
  }
  return exact.empty() ? loose : exact;
}

// A name that is not found may only be in another encoding.
std::string advice_on_encoding(std::string_view header) {
  const bool is_text = is_utf8(header) && !header.contains('\0');
  return is_text ? "" : std::string("; the header ") + kNotUtf8;
}

// Spreadsheets on old Macs end lines with a carriage return alone.
char line_break_of(std::string_view text) {
  const bool has_only_returns = !text.contains('\n') && trim_end(text).contains('\r');
  return has_only_returns ? '\r' : '\n';
}

class HeaderSearch {
 public:
  HeaderSearch(PeekedBytes& bytes, const SourceTraits& source, const ReadOptions& options)
      : bytes_(bytes), source_(source), options_(options) {}

  // Returns nothing if the source has no whole line yet.
  std::optional<HeaderCandidate> find() {
    for (bool more = true; line_ <= kMostTitleLines;) {
      const std::string_view head = bytes_.head();
      newline_ = line_break_of(head);
      const size_t line_end = head.find(newline_, offset_);
      if (line_end == std::string_view::npos && more) {
        if (head.size() > kMostHeaderBytes) break;
        more = bytes_.peek_more();
        continue;
      }
      if (offset_ >= head.size() || (line_end == std::string_view::npos && source_.is_growing)) {
        if (widest_.layout.names.empty()) return std::nullopt;
        break;
      }
      if (auto header = try_line(head.substr(offset_))) return header;
      offset_ = std::min(line_end, head.size() - 1) + 1;
      ++line_;
    }
    refuse();
  }

 private:
  std::optional<HeaderCandidate> try_line(std::string_view text) {
    const std::string_view separators = options_.format == InputFormat::tsv ? "\t" : kCsvSeparators;
    std::optional<HeaderCandidate> best;
    for (const char separator : separators) {
      const HeaderCandidate candidate{
          first_csv_row(text, {separator, newline_, options_.quoting.value_or(Quoting::doubled)}),
          offset_, line_};
      const auto& names = candidate.layout.names;
      if (trim(candidate.layout.header).empty()) continue;
      if (names.size() > widest_.layout.names.size()) widest_ = candidate;
      if (!names_event_time(names)) continue;
      if (!best || names.size() > best->layout.names.size()) best = candidate;
    }
    return best;
  }

  // Where a folder gives the event time, the header is the first row.
  [[nodiscard]] bool names_event_time(const std::vector<std::string>& names) const {
    const std::string& name = options_.projection.event_time.name;
    return !columns_named(names, name).empty() || path_field(source_.name, name);
  }

  [[noreturn]] void refuse() const {
    bytes_.check_intact();
    std::string problem = fmt::format("no header has the field {}; {}; name it with --event-time",
                                      in_quotes(options_.projection.event_time.name),
                                      list_fields(widest_.layout.names));
    problem += advice_on_encoding(widest_.layout.header);
    if (widest_.layout.names.empty()) problem = "the input is not JSON, nor CSV with a header";
    throw Error(ErrorKind::bad_data, fmt::format("{}:{}: {}", source_.name, widest_.line, problem));
  }

  PeekedBytes& bytes_;
  const SourceTraits& source_;
  const ReadOptions& options_;
  char newline_ = '\n';
  size_t offset_ = 0;
  int64_t line_ = 1;
  HeaderCandidate widest_;
};

void place_fields(HeaderCandidate& header, const SourceTraits& source,
                  const std::vector<Field>& fields) {
  const auto refuse = [&](const std::string& problem) {
    throw Error(ErrorKind::bad_data, fmt::format("{}:{}: {}", source.name, header.line, problem));
  };
  if (header.layout.header.contains('\0')) refuse(std::string("the header ") + kNotUtf8);
  for (const Field& field : fields) {
    const std::vector<size_t> columns = columns_named(header.layout.names, field.name);
    if (columns.size() > 1) {
      refuse(fmt::format("{} columns are named {}; rename all but one", columns.size(),
                         in_quotes(field.name)));
    }
    if (columns.empty() && !field.is_default && field.name != kFileField &&
        !path_field(source.name, field.name)) {
      refuse(fmt::format("no field {}; {}{}", in_quotes(field.name),
                         list_fields(header.layout.names),
                         advice_on_encoding(header.layout.header)));
    }
    header.layout.column_of_field.push_back(columns.empty() ? kNoColumn : columns[0]);
  }
}

// The first of the leading rows' numbers that can be read in only one way settles the rest.
DecimalMark sample_decimal_mark(std::string_view records, const CsvLayout& layout,
                                const ReadOptions& options) {
  const Projection& projection = options.projection;
  const std::vector<Field> fields = projection.fields();
  std::vector<size_t> numeric;
  numeric.reserve(projection.numbers.size());
  for (const auto& column : projection.numbers) {
    numeric.push_back(index_of(fields, column.field.name));
  }
  records = records.substr(0, kSampleBytes);
  Batch sample;
  sample.text = records.substr(0, records.rfind(layout.dialect.newline) + 1);
  LexemeTable lexemes(fields.size());
  make_csv_splitter(layout)->split(sample, lexemes);
  bool has_time_with_comma = false;
  for (size_t row = 0; row < sample.records.size(); ++row) {
    for (const size_t field : numeric) {
      const std::string_view text = lexemes.at(row, field).text();
      const DecimalMark mark = mark_proved_by(text);
      if (mark != DecimalMark::unknown &&
          options.takes_currency(parse_amount(text, mark).value.currency))
        return mark;
    }
    has_time_with_comma |= mark_proved_by(lexemes.at(row, 0).text()) == DecimalMark::comma;
  }
  // A point in a time proves nothing, since programs write epochs so beside any amounts.
  if (has_time_with_comma) return DecimalMark::comma;
  return layout.dialect.separator == ';' ? DecimalMark::unknown : DecimalMark::likely_point;
}

}  // namespace

std::unique_ptr<Format> csv_format(PeekedBytes& bytes, const SourceTraits& source,
                                   const ReadOptions& options) {
  while (!source.is_live && bytes.head().size() < kSampleBytes && bytes.peek_more()) {
  }
  const std::vector<Field> fields = options.projection.fields();
  std::optional<HeaderCandidate> header = HeaderSearch(bytes, source, options).find();
  if (!header) {
    bytes.skip(bytes.head().size());
    bytes.end_here();
    return json_lines_format(options);  // Any format will do for no records.
  }
  place_fields(*header, source, fields);
  if (!options.quoting) header->layout.times = options.times;
  const CsvLayout& layout = header->layout;
  bytes.skip(std::min(header->offset + layout.header.size() + 1, bytes.head().size()));

  auto format = std::make_unique<CsvFormat>(layout);
  format->first_line = header->line + std::ranges::count(layout.header, layout.dialect.newline) + 1;
  format->decimal_mark = sample_decimal_mark(bytes.head(), layout, options);
  return format;
}

}  // namespace wmark
