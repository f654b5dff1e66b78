#include "output/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/key.hpp"
#include "core/text.hpp"
#include "output/quoting.hpp"

namespace wmark {
namespace {

// In terminal columns. fmt knows which characters are wide, and shows it by how much it pads.
size_t display_width(const std::string& text) {
  if (std::ranges::all_of(text, [](uint8_t c) { return c < 0x80; })) return text.size();
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

Table::Table(Output& out, const Style& style, const std::vector<std::string>& headings)
    : out_(out), style_(style), columns_(headings.size()) {
  for (const std::string& heading : headings) text(heading);
  headings_.swap(cells_);
}

Table& Table::text(const std::optional<std::string>& value) {
  if (!is_csv()) return add(printable(value.value_or("null")), false);
  std::string cell;
  if (value) append_csv_text(cell, *value);
  return add(std::move(cell), false);
}

Table& Table::group(std::string_view key_text, size_t field_count) {
  for (const KeyPart& part : split_key(key_text, field_count)) text(part);
  return *this;
}

Table& Table::number(Decimal value) {
  if (value.is_null()) return add(is_csv() ? "" : "-", true);
  return add(is_csv() ? value.to_string() : with_thousands(value.to_string()), true);
}

Table& Table::change(Decimal value) {
  if (is_csv() || value <= Decimal()) return number(value);
  return add("+" + with_thousands(value.to_string()), true);
}

Table& Table::time(Time value) {
  return value == kNoTime ? add(is_csv() ? "" : "-", false) : add(style_.time(value), false);
}

Table& Table::duration(Duration value) {
  if (is_csv() || value == kNoTime) return number(in_seconds(value));
  return add(format_duration(value), true);
}

Table& Table::add(std::string cell, bool is_numeric) {
  constexpr size_t kMostRowsHeld = 10'000;
  if (cells_.size() == kMostRowsHeld * columns_.size()) flush();
  Column& column = columns_[cells_.size() % columns_.size()];
  column.is_numeric |= is_numeric;
  if (const size_t width = is_csv() ? 0 : display_width(cell); width > column.width) {
    column.width = width;
    needs_headings_ = true;
  }
  cells_.push_back(std::move(cell));
  return *this;
}

std::string Table::line_of(const std::string* cells) const {
  std::string line;
  for (size_t index = 0; index < columns_.size(); ++index) {
    if (index > 0) line += is_csv() ? "," : "  ";
    const Column& column = columns_[index];
    const std::string padding(is_csv() ? 0 : column.width - display_width(cells[index]), ' ');
    line += column.is_numeric ? padding + cells[index] : cells[index] + padding;
  }
  line.resize(trim_end(line).size());
  return line;
}

void Table::flush() {
  if (!cells_.empty()) finish();
}

void Table::finish() {
  if (needs_headings_) {
    const std::string line = line_of(headings_.data());
    out_.write((is_csv() ? line : style_.bold(line)) + '\n');
  }
  needs_headings_ = false;
  for (size_t first = 0; first < cells_.size(); first += columns_.size()) {
    out_.write(line_of(&cells_[first]) + '\n');
  }
  cells_.clear();
}

void Table::finish_as_list() {
  if (is_csv()) {
    finish();
    return;
  }
  size_t width = 0;
  for (const std::string& heading : headings_) width = std::max(width, heading.size());
  for (size_t index = 0; index < cells_.size(); ++index) {
    out_.write(style_.bold(fmt::format("{:<{}}", headings_[index], width)) + "  " + cells_[index] +
               '\n');
  }
}

}  // namespace wmark
