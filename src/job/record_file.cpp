#include "job/record_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "core/text.hpp"
#include "input/block_reader.hpp"
#include "input/bytes/file_bytes.hpp"
#include "input/formats/utf8.hpp"

namespace wmark {
namespace {

void append_text_member(std::string& out, const std::string& name,
                        const std::optional<std::string>& value) {
  append_json_string(out, name);
  out += value ? ":" : ":null";
  if (value) append_json_string(out, *value);
}

}  // namespace

RecordFile::RecordFile(Output& out, std::string path, const ReadOptions& options, Holds holds)
    : out_(out), path_(std::move(path)), options_(options), holds_(holds) {
  const std::string name = loose_name(path_);
  is_json_ = name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json");
  if (out.stamp().size > 0) adopt_existing();
}

// Takes the format, columns and decimal mark from a file that an earlier run wrote.
void RecordFile::adopt_existing() {
  std::string head(size_t{4} << 20, '\0');
  std::ifstream existing(path_, std::ios::binary);
  head.resize(static_cast<size_t>(existing.read(head.data(), std::ssize(head)).gcount()));
  if (head.empty()) return;
  is_json_ = trim(head).starts_with('{');
  if (is_json_) return;
  columns_ = layout_of(head);
  // Detect the decimal mark exactly as a later read of the file will.
  ReadOptions reading = options_;
  reading.encoding.clear();
  reading.format = InputFormat::csv;
  reading.projection.optional.clear();
  for (const Field& field : reading.projection.fields())
    reading.projection.optional.push_back(field.name);
  const InputFile file(path_);
  try {
    has_decimal_commas_ =
        BlockReader(bytes_of(file), {path_}, reading).format().decimal_mark == DecimalMark::comma;
  } catch (const Error&) {
    // The file lacks the current event time field, so its numbers do not matter.
  }
}

bool RecordFile::is_number(const std::string& name) const {
  const Projection& projection = options_.projection;
  const auto is_it = [loose = loose_name(name)](const Field& field) {
    return loose_name(field.name) == loose;
  };
  return is_it(projection.event_time) ||
         std::ranges::any_of(projection.numbers, is_it, &NumberColumn::field);
}

CsvLayout RecordFile::layout_of(std::string_view header) const {
  CsvLayout best;
  const auto rank = [&](const CsvLayout& layout) {
    const auto is_time = [&](const std::string& name) {
      return loose_name(name) == loose_name(options_.projection.event_time.name);
    };
    return std::pair(std::ranges::any_of(layout.names, is_time), layout.names.size());
  };
  for (const char separator : kCsvSeparators) {
    CsvLayout layout =
        first_csv_row(header, {separator, '\n', options_.quoting.value_or(Quoting::doubled)});
    if (rank(layout) > rank(best)) best = std::move(layout);
  }
  while (best.names.size() > 1 && best.names.back().empty()) best.names.pop_back();
  return best;
}

void RecordFile::look_at_source(const Batch& batch) {
  if (source_ == batch.source && layout_.header == batch.header) return;
  source_ = batch.source;
  layout_ = batch.header.empty() ? CsvLayout() : layout_of(batch.header);
  from_path_ = path_fields(batch.source);
  // Keep only the path fields that the job reads, since any parent folder may look like one.
  const std::vector<Field> fields = options_.projection.fields();
  std::erase_if(from_path_, [&](const PathField& field) {
    const auto is_it = [&](const std::string& name) {
      return loose_name(name) == loose_name(field.name);
    };
    return std::ranges::any_of(layout_.names, is_it) ||
           std::ranges::none_of(fields, is_it, &Field::name);
  });
  names_ = layout_.names;
  numbers_.clear();
  for (size_t column = 0; column < names_.size(); ++column) {
    if (is_number(names_[column])) numbers_.push_back(column);
  }
  for (const PathField& field : from_path_) names_.push_back(field.name);
  places_.clear();
}

void RecordFile::copy(const Batch& batch, const Record& record) {
  look_at_source(batch);
  const std::string text = batch.text_alone(record);
  const std::string misfit = batch.header.empty() ? copy_json(text) : copy_row(batch, text);
  if (misfit.empty()) return;
  if (holds_ == Holds::events) {
    throw Error(ErrorKind::bad_data,
                fmt::format("{}: this event cannot go to {}, since {}; name a file that ends in "
                            ".jsonl, which takes any record",
                            batch.place_of(record), path_, misfit));
  }
  if (!batch.header.empty() &&
      (!columns_ || trim_end(columns_->header) != trim_end(batch.header))) {
    write_line(batch.header);
    columns_ = layout_;
    places_.clear();
  }
  write_line(text);
}

std::string RecordFile::copy_json(std::string text) {
  if (columns_) return "that is CSV, and the event is not";
  is_json_ = true;
  for (const auto& [name, value] : from_path_) {
    // Insert at the front, so that the record's own member of the same name overrides it.
    const size_t open = text.find('{');
    if (open == std::string::npos) break;
    std::string member;
    append_text_member(member, name, value);
    text.insert(open + 1, trim(text.substr(open + 1)).starts_with('}') ? member : member + ',');
  }
  write_line(text);
  return "";
}

void RecordFile::begin_csv(const Batch& batch) {
  std::string header(from_path_.empty() ? batch.header : trim_end(batch.header));
  columns_ = layout_;
  while (!from_path_.empty() && header.ends_with(layout_.dialect.separator)) header.pop_back();
  for (const PathField& field : from_path_)
    append_cell(header += layout_.dialect.separator, field.name);
  write_line(header);
  columns_ = layout_of(header);
}

std::string RecordFile::copy_row(const Batch& batch, const std::string& row) {
  if (!is_json_ && !columns_) begin_csv(batch);
  if (!has_decimal_commas_)
    has_decimal_commas_ = (!is_json_ || options_.decimal_mark) && batch.has_decimal_commas;
  const bool has_same_columns =
      !is_json_ && from_path_.empty() && trim_end(columns_->header) == trim_end(batch.header);
  const bool has_only_points = !batch.has_decimal_commas && !*has_decimal_commas_;
  std::optional<Values> values =
      has_same_columns && has_only_points ? std::nullopt : values_of(row);
  const bool was_respelt = values && respell_numbers(*values, batch.has_decimal_commas);
  if (has_same_columns && !was_respelt) {
    write_line(row);
    return "";
  }
  if (!values) return "it does not have its header's cells";
  if (!is_json_) return write_as_row(*values);
  write_as_json(*values);
  return "";
}

std::optional<RecordFile::Values> RecordFile::values_of(std::string_view row) const {
  CsvDialect dialect = layout_.dialect;
  dialect.newline = '\0';  // It is one row, whatever line breaks it has.
  std::vector<std::string> cells = first_csv_row(row, dialect).names;
  while (cells.size() > layout_.names.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() != layout_.names.size()) return std::nullopt;
  Values values;
  for (std::string& cell : cells) {
    values.push_back(cell.empty() || cell == "\\N" ? std::nullopt : std::optional(std::move(cell)));
  }
  for (const PathField& field : from_path_) values.push_back(field.value);
  return values;
}

// Copied away from the rows that settled its decimal mark, 1.234 could be read differently. So
// numbers are rewritten with the file's mark, in an unambiguous form.
bool RecordFile::respell_numbers(Values& values, bool has_commas) const {
  bool has_changed = false;
  for (const size_t column : numbers_) {
    const std::string text = values[column].value_or("");
    const auto amount = parse_amount(text, has_commas ? DecimalMark::comma : DecimalMark::point);
    const bool is_clear =
        has_commas == *has_decimal_commas_ && parse_amount(text, DecimalMark::unknown);
    if (!amount || !options_.takes_currency(amount.value.currency) || is_clear ||
        text.find_first_of(".,") == std::string::npos)
      continue;
    std::string digits = amount.value.number.to_string();
    if (could_be_thousands(digits)) digits += '0';
    if (*has_decimal_commas_) std::ranges::replace(digits, '.', ',');
    values[column] = std::string(amount.value.currency) + digits;
    has_changed = true;
  }
  return has_changed;
}

void RecordFile::write_as_json(const Values& values) {
  std::string line;
  for (size_t column = 0; column < values.size(); ++column) {
    append_text_member(line += line.empty() ? '{' : ',', names_[column], values[column]);
  }
  write_line(line + '}');
}

void RecordFile::place_columns() {
  places_.assign(names_.size(), kNoColumn);
  std::vector<bool> is_taken(columns_->names.size());
  for (const bool is_exact : {true, false}) {
    const auto key_of = [&](const std::string& name) { return is_exact ? name : loose_name(name); };
    std::multimap<std::string, size_t> free;
    for (size_t column = 0; column < is_taken.size(); ++column) {
      if (!is_taken[column]) free.emplace(key_of(columns_->names[column]), column);
    }
    for (size_t own = 0; own < names_.size(); ++own) {
      const auto found = free.lower_bound(key_of(names_[own]));
      if (places_[own] != kNoColumn || found == free.end() || found->first != key_of(names_[own]))
        continue;
      is_taken[places_[own] = found->second] = true;
      free.erase(found);
    }
  }
}

std::string RecordFile::write_as_row(const Values& values) {
  if (places_.empty()) place_columns();
  const char separator = columns_->dialect.separator;
  Values placed(columns_->names.size());
  for (size_t own = 0; own < values.size(); ++own) {
    const std::optional<std::string>& value = values[own];
    if (!value) continue;
    if (places_[own] == kNoColumn) return "that has no column " + in_quotes(as_utf8(names_[own]));
    if (options_.quoting == Quoting::none &&
        value->find_first_of({separator, '\n'}) != std::string::npos)
      return "a cell holds that file's separator";
    placed[places_[own]] = value;
  }
  std::string row;
  for (size_t column = 0; column < placed.size(); ++column) {
    if (column > 0) row += separator;
    append_cell(row, placed[column]);
  }
  write_line(row);
  return "";
}

// The text must read back unchanged, so it is not escaped for spreadsheets.
void RecordFile::append_cell(std::string& row, const std::optional<std::string>& value) const {
  if (!value) return;
  const CsvDialect dialect = columns_->dialect;
  const bool is_plain =
      trim(*value) == *value &&
      value->find_first_of({dialect.separator, '"', '\\', '\r', '\n'}) == std::string::npos;
  if (is_plain || dialect.quoting == Quoting::none) {
    row += *value;
    return;
  }
  row += '"';
  for (const char c : *value) {
    if (c == '"' || (c == '\\' && dialect.quoting == Quoting::backslash)) row += c;
    row += c;
  }
  row += '"';
}

void RecordFile::write_line(std::string_view line) {
  out_.write(line);
  out_.write('\n');
}

}  // namespace wmark
