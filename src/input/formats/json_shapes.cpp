#include "input/formats/json_shapes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr size_t kMostShapes = 6;
constexpr size_t kLongestShapedLine = 64 << 10;
// A shape pays if it matches one in this many of the lines that it is tried on.
constexpr size_t kWorthwhileOneIn = 6;
constexpr size_t kLinesAtOnce = ShapeWalk::kMostLines;

// A line that does not match gets a cell that makes no sense, and is overwritten later.
void store_cells(const char* text, const ShapeStep& step, std::span<const uint32_t> lines,
                 const uint32_t* from, const uint32_t* to, Cell* cells) {
  const uint32_t fixed = step.size;
  const auto store_each = [&](auto cell_of) {
    const auto store = [&](size_t at, Cell& cell) {
      const uint32_t begin = from[at] + fixed;
      cell = cell_of(std::string_view(text + begin, to[at] - begin));
    };
    if (lines.back() - lines[0] >= lines.size()) {
      for (size_t at = 0; at < lines.size(); ++at) store(at, cells[lines[at]]);
      return;
    }
    Cell* const in_a_row = cells + lines[0];
    const size_t count = lines.size();
#pragma GCC unroll 4
    for (size_t at = 0; at < count; ++at) store(at, in_a_row[at]);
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

bool JsonShapes::split(LineScan& scan, const Parser& parse, Batch& batch, CellTable& cells) {
  constexpr int kLongestSkip = 64;
  if (!batch.text.ends_with('\n')) return false;
  match_known_shapes(scan, batch, cells);
  const bool succeeded = parse_the_rest(scan, parse, batch, cells);
  blocks_to_skip_ = succeeded ? 0 : next_skip_;
  next_skip_ = succeeded ? 0 : std::min(next_skip_ * 2 + 1, kLongestSkip);
  return succeeded;
}

void JsonShapes::match_known_shapes(LineScan& scan, Batch& batch, CellTable& cells) {
  const std::string_view text = batch.text;
  unmatched_.clear();
  for (Shape& shape : shapes_) shape.tried = shape.matched = 0;
  while (scan.scanned < text.size()) {
    const size_t first_line = scan.lines();
    const size_t first_byte = scan.scanned;
    const size_t first_unmatched = unmatched_.size();
    scan_lines(text, first_line + kLinesAtOnce * 3 / 4, scan);
    const size_t lines = scan.lines() - first_line;
    cells.make_room(scan.lines());
    if (batch.records.size() < scan.lines()) batch.records.resize(scan.lines());
    unmatched_.resize(first_unmatched + lines);
    std::iota(unmatched_.end() - static_cast<ptrdiff_t>(lines), unmatched_.end(), first_line);

    size_t bytes_ahead = std::min(scan.scanned - first_byte, text.size() - scan.scanned);
    for (Shape& shape : shapes_) {
      const size_t stride = std::exchange(bytes_ahead, 0) / (lines * shape.steps.size());
      take_matches(shape, first_unmatched,
                   {text, scan.has_backslash, text.data() + scan.scanned, stride}, scan, batch,
                   cells);
    }
  }
  batch.records.resize(scan.lines());
}

bool JsonShapes::parse_the_rest(const LineScan& scan, const Parser& parse, Batch& batch,
                                CellTable& cells) {
  const auto text_of = [&](uint32_t line) {
    return batch.text.substr(scan.starts[line], scan.starts[line + 1] - scan.starts[line]);
  };
  const auto pays = [](const Shape& shape) {
    return shape.matched * kWorthwhileOneIn >= shape.tried;
  };
  std::erase_if(shapes_, std::not_fn(pays));
  for (int failures = 0;
       unmatched_.size() > scan.lines() / 32 && shapes_.size() < kMostShapes && failures < 2;) {
    const uint32_t line = unmatched_.back();
    unmatched_.pop_back();
    std::vector<JsonValue> values;
    if (text_of(line).size() > kLongestShapedLine) return false;
    if (!parse(line, trim_end(text_of(line)), &values)) return false;
    Shape shape = shape_of(text_of(line), values, cells.fields());
    take_matches(shape, 0, {batch.text, scan.has_backslash, batch.text.data()}, scan, batch, cells);
    if (pays(shape)) {
      shapes_.push_back(std::move(shape));
    } else {
      ++failures;
    }
  }
  return unmatched_.size() <= scan.lines() / 2 &&
         std::ranges::all_of(unmatched_, [&](uint32_t line) {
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
  const auto add_steps = [&](std::string_view fixed, ShapeStep::Value value, size_t length) {
    while (fixed.size() > ShapeStep::kMostFixed) {
      // The line break must not be left for a step of its own.
      const size_t size = std::min(ShapeStep::kMostFixed, fixed.size() - 2);
      shape.steps.emplace_back(fixed.substr(0, size), ShapeStep::Value::none, 0);
      fixed.remove_prefix(size);
    }
    shape.steps.emplace_back(fixed, value, length);
    shape.fields_of_step.resize(shape.steps.size());
  };
  const char* fixed_from = line.data();
  for (const JsonValue& value : values) {
    const bool is_string = value.text[0] == '"';
    const std::string_view varying =
        is_string ? value.text.substr(1, value.text.size() - 2) : value.text;
    add_steps({fixed_from, varying.data()},
              is_string ? ShapeStep::Value::string : ShapeStep::Value::literal, varying.size());
    fixed_from = varying.data() + varying.size();
    shape.fields_of_step.back() = value.fields;
    for (const size_t field : value.fields) std::erase(shape.absent_fields, field);
  }
  add_steps({fixed_from, line.data() + line.size()}, ShapeStep::Value::none, 0);
  return shape;
}

void JsonShapes::take_matches(Shape& shape, size_t first_unmatched, ShapeWalk walk,
                              const LineScan& scan, Batch& batch, CellTable& cells) {
  const std::string_view text = batch.text;
  const uint32_t* const line_starts = scan.starts.data();
  Record* const records = batch.records.data();
  const uint32_t leading_space = shape.leading_space;
  const uint32_t trailing_space = shape.trailing_space;
  const size_t tried = unmatched_.size();
  uint32_t* left = unmatched_.data() + first_unmatched;
  for (size_t first = first_unmatched; first < tried; first += kLinesAtOnce) {
    const std::span<const uint32_t> lines(&unmatched_[first],
                                          std::min(kLinesAtOnce, tried - first));
    ShapeWalk::Offsets* from = offsets_.data();
    ShapeWalk::Offsets* to = from + 1;
#pragma GCC unroll 4
    for (size_t at = 0; at < lines.size(); ++at) (*from)[at] = line_starts[lines[at]];
    for (size_t step = 0; step < shape.steps.size(); ++step, std::swap(from, to)) {
      take_step(walk, shape.steps[step], lines.size(), *from, *to);
      for (const size_t field : shape.fields_of_step[step]) {
        store_cells(text.data(), shape.steps[step], lines, from->data(), to->data(),
                    cells.column(field));
      }
    }
    for (const size_t field : shape.absent_fields) {
      for (const uint32_t line : lines) cells.column(field)[line] = {};
    }
    for (size_t at = 0; at < lines.size(); ++at) {
      const uint32_t line = lines[at];
      const uint32_t end = (*from)[at];
      records[line] = {line_starts[line] + leading_space, end - trailing_space, line};
      *left = line;
      left += end == text.size() - 1 ? 1 : 0;
    }
  }
  unmatched_.resize(static_cast<size_t>(left - unmatched_.data()));
  shape.tried += tried - first_unmatched;
  shape.matched += tried - unmatched_.size();
}

}  // namespace wmark
