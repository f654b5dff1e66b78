#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "input/formats/format.hpp"
#include "input/formats/scan/json_scan.hpp"

namespace wmark {

// A string, with its quotes, or a literal, and the wanted fields whose value it is.
struct JsonValue {
  std::string_view text;
  std::vector<size_t> fields;
};

// Remembers what the parser found in a line, for the lines that differ from it only in their
// values. One program writes most of a stream, so that is nearly all of them, and comparing is
// several times quicker than parsing.
//
// It knows no grammar and refuses nothing: a line that it cannot match goes to the parser.
class JsonShapes {
 public:
  // Parses a line into the row of the same number. Describes its values too, if asked.
  using Parser = std::function<bool(uint32_t line, std::string_view, std::vector<JsonValue>*)>;

  // False for a while after shapes have failed to pay.
  [[nodiscard]] bool are_worth_trying();

  // Scans the batch's text, and makes each line a row. Strings keep their escapes, and the encoding
  // is not checked. Returns false if some line is not a record, or too many are unlike the rest;
  // the parser must then take the whole text.
  bool split(LineScan& scan, const Parser& parse, Batch& batch, CellTable& cells);

 private:
  struct Shape {
    std::vector<ShapeStep> steps;
    std::vector<std::vector<size_t>> fields_of_step;
    std::vector<size_t> absent_fields;
    uint32_t leading_space = 0;
    uint32_t trailing_space = 0;  // With the line break.
    size_t tried = 0;             // Lines of this block.
    size_t matched = 0;
  };

  static Shape shape_of(std::string_view line, const std::vector<JsonValue>& values, size_t fields);
  void match_known_shapes(LineScan& scan, Batch& batch, CellTable& cells);
  bool parse_the_rest(const LineScan& scan, const Parser& parse, Batch& batch, CellTable& cells);
  void take_matches(Shape& shape, size_t first_unmatched, ShapeWalk walk, const LineScan& scan,
                    Batch& batch, CellTable& cells);

  std::vector<Shape> shapes_;
  std::vector<uint32_t> unmatched_;  // Line numbers.
  std::array<ShapeWalk::Offsets, 2> offsets_{};
  int blocks_to_skip_ = 0;
  int next_skip_ = 0;
};

}  // namespace wmark
