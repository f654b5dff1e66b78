#include "job/record_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "core/text.hpp"
#include "input/formats/utf8.hpp"

namespace wmark {

RecordFile::RecordFile(Output& out, std::string path, const ReadOptions& options, Holds holds)
    : out_(out), path_(std::move(path)), options_(options), holds_(holds) {
  const std::string name = loose_name(path_);
  is_json_ = name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json");
  if (out.stamp().size > 0) adopt_existing();
}

// An earlier run has settled what the file holds.
void RecordFile::adopt_existing() {
  std::string head(size_t{4} << 20, '\0');
  std::ifstream file(path_, std::ios::binary);
  head.resize(static_cast<size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  if (head.empty()) return;
  is_json_ = trim(head).starts_with('{');
  if (!is_json_) columns_ = layout_of(head);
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
  // Only those that the job reads, since any folder above may have such a name.
  const std::vector<Field> fields = options_.projection.fields();
  std::erase_if(from_path_, [&](const PathField& field) {
    const auto is_it = [&](const std::string& name) {
      return loose_name(name) == loose_name(field.name);
    };
    return std::ranges::any_of(layout_.names, is_it) ||
           std::ranges::none_of(fields, is_it, &Field::name);
  });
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
  }
  write_line(text);
}

std::string RecordFile::copy_json(std::string text) {
  if (columns_) return "that is CSV, and the event is not";
  is_json_ = true;
  for (const auto& [name, value] : from_path_) {
    // In front, where a member of the record's own with that name overrides it.
    const size_t open = text.find('{');
    if (open == std::string::npos) break;
    std::string member;
    append_json_string(member, name);
    member += ':';
    value ? append_json_string(member, *value) : static_cast<void>(member += "null");
    text.insert(open + 1, trim(text.substr(open + 1)).starts_with('}') ? member : member + ',');
  }
  write_line(text);
  return "";
}

std::string RecordFile::copy_row(const Batch& batch, const std::string& row) {
  if (!is_json_ && !columns_) {
    std::string header(from_path_.empty() ? batch.header : trim_end(batch.header));
    columns_ = layout_;
    while (!from_path_.empty() && header.ends_with(layout_.dialect.separator)) header.pop_back();
    for (const PathField& field : from_path_)
      append_cell(header += layout_.dialect.separator, field.name);
    write_line(header);
    columns_ = layout_of(header);
  }
  if (!has_decimal_commas_) has_decimal_commas_ = !is_json_ && batch.has_decimal_commas;
  if (!is_json_ && from_path_.empty() && trim_end(columns_->header) == trim_end(batch.header) &&
      has_decimal_commas_ == batch.has_decimal_commas) {
    write_line(row);
    return "";
  }
  const auto members = members_of(batch, row);
  if (!members) return "it does not have its header's cells";
  if (!is_json_) return write_as_row(*members);
  write_as_json(*members);
  return "";
}

std::optional<std::vector<RecordFile::Member>> RecordFile::members_of(const Batch& batch,
                                                                      std::string_view row) const {
  CsvDialect dialect = layout_.dialect;
  dialect.newline = '\0';  // It is one row, whatever line breaks it has.
  const std::vector<std::string> cells = first_csv_row(row, dialect).names;
  const size_t count = layout_.names.size();
  if (cells.size() < count || !std::all_of(cells.begin() + static_cast<ptrdiff_t>(count),
                                           cells.end(), std::mem_fn(&std::string::empty)))
    return std::nullopt;

  std::vector<Member> members;
  const auto& numbers = options_.projection.numbers;
  for (size_t column = 0; column < count; ++column) {
    Member& member = members.emplace_back(Member{layout_.names[column], cells[column]});
    if (cells[column].empty() || cells[column] == "\\N") member.value.reset();
    const auto is_it = [&](const std::string& name) {
      return loose_name(name) == loose_name(member.name);
    };
    const bool is_number =
        is_it(options_.projection.event_time.name) ||
        std::ranges::any_of(numbers, is_it, [](const NumberColumn& any) { return any.field.name; });
    // Without the rows around it, 1.234 could be read another way than it was.
    const DecimalMark mark = batch.has_decimal_commas ? DecimalMark::comma : DecimalMark::point;
    const auto amount = parse_amount(cells[column], mark);
    if (!is_number || !amount || cells[column].find_first_of(".,") == std::string::npos) continue;
    std::string digits = amount.value.number.to_string();
    const size_t point = digits.find('.');
    if (point != std::string::npos && digits.size() - point == 4) digits += '0';
    if (options_.decimal_mark ? batch.has_decimal_commas : *has_decimal_commas_)
      std::ranges::replace(digits, '.', ',');
    member.value = std::string(amount.value.currency) + digits;
  }
  for (const auto& [name, value] : from_path_) members.push_back({name, value});
  return members;
}

void RecordFile::write_as_json(const std::vector<Member>& members) {
  std::string line;
  for (const auto& [name, value] : members) {
    append_json_string(line += line.empty() ? '{' : ',', name);
    line += ':';
    value ? append_json_string(line, *value) : static_cast<void>(line += "null");
  }
  write_line(line + '}');
}

std::string RecordFile::write_as_row(const std::vector<Member>& members) {
  const std::vector<std::string>& names = columns_->names;
  std::vector<const Member*> placed(names.size());
  for (const Member& member : members) {
    const auto free_column = [&](bool is_exact) {
      size_t column = 0;
      while (column < names.size() &&
             (placed[column] != nullptr ||
              (is_exact ? names[column] != member.name
                        : loose_name(names[column]) != loose_name(member.name))))
        ++column;
      return column;
    };
    const size_t column = free_column(true) < names.size() ? free_column(true) : free_column(false);
    if (column < names.size()) placed[column] = &member;
    if (column == names.size() && member.value)
      return "that has no column " + in_quotes(as_utf8(member.name));
    const bool needs_quotes =
        member.value &&
        member.value->find_first_of({columns_->dialect.separator, '\n'}) != std::string::npos;
    if (needs_quotes && options_.quoting == Quoting::none)
      return "a cell holds that file's separator";
  }
  std::string row;
  for (size_t column = 0; column < placed.size(); ++column) {
    if (column > 0) row += columns_->dialect.separator;
    if (placed[column] != nullptr) append_cell(row, placed[column]->value);
  }
  write_line(row);
  return "";
}

// The text is the user's input and is to be read back, so it is not altered for a spreadsheet.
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
