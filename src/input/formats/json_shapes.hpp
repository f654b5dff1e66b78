#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "input/formats/format.hpp"
#include "input/formats/scan/json_scan.hpp"
#include "input/formats/shape_graph.hpp"

namespace wmark {

// The fast path for JSON Lines. One program writes most of a stream, so the bytes between a line's
// values nearly always repeat those of earlier lines. This learns them from lines that the parser
// has accepted, as a ShapeGraph, and matches other lines against that, several times faster than
// they could be parsed.
//
// It knows no grammar and refuses nothing: a line that it cannot match goes to the parser.
//
// Lines move through the graph in groups. Each step is tried on all the lines that wait at its
// state in one loop with no branches, so optional fields cost no mispredictions.
class JsonShapes {
 public:
  // Parses a line into the row of the same number, and returns whether it is a record. If asked, it
  // also lists the line's values, or none if the line is unfit to learn from.
  using Parser = std::function<bool(uint32_t line, std::string_view, std::vector<JsonValue>*)>;

  explicit JsonShapes(size_t fields) : graph_(fields) {}

  // False for some blocks after matching has failed, or has cost more than parsing would.
  [[nodiscard]] bool are_worth_trying();

  // Scans the batch's text, and makes each line a row. Strings keep their escapes, and the encoding
  // is not checked. Returns false if some line is not a record, or too many are unlike the rest;
  // the parser must then take the whole text.
  bool split(LineScan& scan, const Parser& parse, Batch& batch, LexemeTable& lexemes);

  // Whether the strings of the lines that `split` has matched need no check of their encoding.
  [[nodiscard]] bool gives_only_ascii() const { return graph_.gives_only_ascii(); }
  // Whether `split` can have left an escape in the field's strings.
  [[nodiscard]] bool may_have_escapes(size_t field) const {
    return graph_.field(field).has_escapes;
  }

 private:
  using Lines = std::unique_ptr<WaitingLines>;

  // What matching has done, to judge it against the parser.
  struct Effort {
    size_t calls = 0;    // Of take_step.
    size_t tries = 0;    // Of one step on one line.
    size_t matches = 0;  // The tries that succeeded.
  };

  // The block that is being split.
  struct Target {
    const LineScan& scan;
    Batch& batch;
    LexemeTable& lexemes;
    ShapeWalk walk;
  };

  void match_all(LineScan& scan, Target& target);
  bool learn_from_unmatched(const Parser& parse, Target& target);
  void match_unmatched_again(Target& target);
  void match_group(Lines lines, Target& target);
  void leave_state(ShapeGraph::State& state, Lines lines, Target& target);
  [[nodiscard]] Lines new_lines();

  ShapeGraph graph_;
  std::vector<Lines> waiting_;  // By state; null where no line waits.
  std::vector<Lines> spare_;
  std::vector<uint32_t> unmatched_;  // Line numbers.
  Effort effort_;
  size_t tries_per_line_ = 1;  // In the last group.
  int blocks_to_skip_ = 0;
  int next_skip_ = 0;
};

}  // namespace wmark
