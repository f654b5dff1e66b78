#include "input/formats/json_shapes.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr size_t kMostShapes = 6;
constexpr size_t kLongestShapedLine = 64 << 10;
// A shape pays if it matches one in this many of the lines that it is tried on.
constexpr size_t kWorthwhileOneIn = 6;
// Every step passes over the same lines, which must therefore stay in the fastest cache.
constexpr size_t kLinesAtOnce = 96;

using Offsets = std::array<uint32_t, kLinesAtOnce>;

// A line that does not match gets a cell that makes no sense, and is overwritten later.
void store_cells(const char* text, const ShapeStep& step, std::span<const uint32_t> lines,
                 const uint32_t* from, const uint32_t* to, Cell* cells) {
  const uint32_t fixed = step.size;
  const auto store_each = [&](auto cell_of) {
    for (size_t at = 0; at < lines.size(); ++at) {
      const uint32_t begin = from[at] + fixed;
      cells[lines[at]] = cell_of(std::string_view(text + begin, to[at] - begin));
    }
  };
  if (step.value == ShapeStep::Value::string) {
    store_each([](std::string_view value) { return Cell(Cell::Kind::text, value); });
  } else {
    store_each([](std::string_view value) { return Cell::of_literal(value); });
  }
}

}  // namespace

bool JsonShapes::are_worth_trying() {
  if (blocks_to_skip_ == 0) return true;
  --blocks_to_skip_;
  return false;
}

bool JsonShapes::split(std::span<const uint32_t> line_starts, const Parser& parse, Batch& batch,
                       CellTable& cells) {
  constexpr int kLongestSkip = 64;
  if (line_starts.size() < 2 || line_starts.back() != batch.text.size()) return false;
  const bool succeeded = split_lines(line_starts, parse, batch, cells);
  blocks_to_skip_ = succeeded ? 0 : next_skip_;
  next_skip_ = succeeded ? 0 : std::min(next_skip_ * 2 + 1, kLongestSkip);
  return succeeded;
}

bool JsonShapes::split_lines(std::span<const uint32_t> line_starts, const Parser& parse,
                             Batch& batch, CellTable& cells) {
  const size_t lines = line_starts.size() - 1;
  const auto text_of = [&](uint32_t line) {
    return batch.text.substr(line_starts[line], line_starts[line + 1] - line_starts[line]);
  };
  cells.make_room(lines);
  batch.records.resize(lines);
  unmatched_.resize(lines);
  std::iota(unmatched_.begin(), unmatched_.end(), 0);

  const auto pays = [&](const Shape& shape) {
    const size_t tried = unmatched_.size();
    return take_matches(shape, line_starts, batch, cells) * kWorthwhileOneIn >= tried;
  };
  std::erase_if(shapes_, [&](const Shape& shape) { return !pays(shape); });
  for (int failures = 0;
       unmatched_.size() > lines / 32 && shapes_.size() < kMostShapes && failures < 2;) {
    const uint32_t line = unmatched_.back();
    unmatched_.pop_back();
    std::vector<JsonValue> values;
    if (text_of(line).size() > kLongestShapedLine) return false;
    if (!parse(line, trim_end(text_of(line)), &values)) return false;
    Shape shape = shape_of(text_of(line), values, cells.fields());
    if (pays(shape)) {
      shapes_.push_back(std::move(shape));
    } else {
      ++failures;
    }
  }
  return unmatched_.size() <= lines / 2 && std::ranges::all_of(unmatched_, [&](uint32_t line) {
           return parse(line, trim_end(text_of(line)), nullptr);
         });
}

JsonShapes::Shape JsonShapes::shape_of(std::string_view line, const std::vector<JsonValue>& values,
                                       size_t fields) {
  Shape shape;
  shape.leading_space = static_cast<uint32_t>(line.find('{'));
  shape.trailing_space = static_cast<uint32_t>(line.size() - trim_end(line).size());
  shape.absent_fields.resize(fields);
  std::iota(shape.absent_fields.begin(), shape.absent_fields.end(), 0);
  const auto add_fixed = [&](std::string_view fixed) {
    for (; !fixed.empty(); fixed.remove_prefix(shape.steps.back().size)) {
      ShapeStep& step = shape.steps.emplace_back();
      // The line break must not be left for a step of its own.
      const size_t most =
          ShapeStep::kMostBytes - (fixed.size() == ShapeStep::kMostBytes + 1 ? 1 : 0);
      step.size = static_cast<uint32_t>(fixed.copy(step.bytes.data(), most));
      shape.fields_of_step.emplace_back();
    }
  };
  const char* fixed_from = line.data();
  for (const JsonValue& value : values) {
    const bool is_string = value.text[0] == '"';
    const std::string_view varying =
        is_string ? value.text.substr(1, value.text.size() - 2) : value.text;
    add_fixed({fixed_from, varying.data()});
    fixed_from = varying.data() + varying.size();
    shape.steps.back().value = is_string ? ShapeStep::Value::string : ShapeStep::Value::literal;
    // Looking for escapes is slower, so it is done only where the sample has one.
    if (is_string && value.fields.empty() && varying.find('\\') != std::string_view::npos)
      shape.steps.back().value = ShapeStep::Value::unread_string;
    shape.fields_of_step.back() = value.fields;
    for (const size_t field : value.fields) std::erase(shape.absent_fields, field);
  }
  add_fixed({fixed_from, line.data() + line.size()});
  return shape;
}

size_t JsonShapes::take_matches(const Shape& shape, std::span<const uint32_t> line_starts,
                                Batch& batch, CellTable& cells) {
  const std::string_view text = batch.text;
  Record* const records = batch.records.data();
  const uint32_t leading_space = shape.leading_space;
  const uint32_t trailing_space = shape.trailing_space;
  const size_t tried = unmatched_.size();
  uint32_t* left = unmatched_.data();
  std::array<Offsets, 2> offsets{};
  for (size_t first = 0; first < tried; first += kLinesAtOnce) {
    const std::span<const uint32_t> lines(&unmatched_[first],
                                          std::min(kLinesAtOnce, tried - first));
    uint32_t* from = offsets[0].data();
    uint32_t* to = offsets[1].data();
#pragma GCC unroll 4
    for (size_t at = 0; at < lines.size(); ++at) from[at] = line_starts[lines[at]];
    for (size_t step = 0; step < shape.steps.size(); ++step, std::swap(from, to)) {
      take_step(text, shape.steps[step], {from, lines.size()}, to);
      for (const size_t field : shape.fields_of_step[step]) {
        store_cells(text.data(), shape.steps[step], lines, from, to, cells.column(field));
      }
    }
    for (const size_t field : shape.absent_fields) {
      for (const uint32_t line : lines) cells.column(field)[line] = {};
    }
    for (size_t at = 0; at < lines.size(); ++at) {
      const uint32_t line = lines[at];
      const uint32_t end = from[at];
      records[line] = {line_starts[line] + leading_space, end - trailing_space, line};
      *left = line;
      left += end == text.size() - 1 ? 1 : 0;
    }
  }
  unmatched_.resize(static_cast<size_t>(left - unmatched_.data()));
  return tried - unmatched_.size();
}

}  // namespace wmark
