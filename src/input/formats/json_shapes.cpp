#include "input/formats/json_shapes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.hpp"

namespace wmark {
namespace {

constexpr size_t kLongestShapedLine = 64 << 10;

std::string_view text_of_line(const Batch& batch, const LineScan& scan, uint32_t line) {
  return batch.text.substr(scan.starts[line], scan.starts[line + 1] - scan.starts[line]);
}

// These two are for the lines from `first` on, which have just advanced by the edge.
void store_lexemes(const char* text, const ShapeStep& step, const WaitingLines& lines, size_t first,
                   Lexeme* lexemes) {
  const char* const values = text + step.size;
  const uint32_t fixed = step.size;
  const uint32_t* const begins = lines.other().data();
  const uint32_t* const ends = lines.reached().data();
  const size_t count = lines.size;
  const auto store_each = [&](auto lexeme_of) {
    const auto lexeme_at = [&](size_t at) {
      return lexeme_of(std::string_view(values + begins[at], ends[at] - begins[at] - fixed));
    };
    if (!lines.are_consecutive) {
      for (size_t at = first; at < count; ++at) lexemes[lines.numbers[at]] = lexeme_at(at);
      return;
    }
    Lexeme* const consecutive = lexemes + lines.numbers[0];
#pragma GCC unroll 4
    for (size_t at = 0; at < count; ++at) consecutive[at] = lexeme_at(at);
  };
  if (step.value == ShapeStep::Value::string) {
    store_each([](std::string_view value) { return Lexeme(Lexeme::Kind::text, value); });
  } else {
    store_each([](std::string_view value) { return Lexeme::of_literal(value); });
  }
}

void trim_records(const ShapeGraph::Edge& edge, const WaitingLines& lines, size_t first,
                  Record* records) {
  for (size_t at = first; at < lines.size; ++at) {
    records[lines.numbers[at]].begin += edge.leading_space;
    records[lines.numbers[at]].end -= edge.trailing_space;
  }
}

}  // namespace

bool JsonShapes::are_worth_trying() {
  if (blocks_to_skip_ == 0) return true;
  --blocks_to_skip_;
  return false;
}

bool JsonShapes::split(LineScan& scan, const Parser& parse, Batch& batch, LexemeTable& lexemes) {
  constexpr int kLongestSkip = 64;
  // What parsing a value costs, and what a call of take_step does, in tries.
  constexpr size_t kParseCost = 5;
  constexpr size_t kCallCost = 6;
  if (!batch.text.ends_with('\n')) return false;
  Target target{scan, batch, lexemes, {batch.text.data(), batch.text.data()}};
  effort_ = {};
  match_all(scan, target);
  const bool has_paid = effort_.matches == 0 ||
                        effort_.tries + kCallCost * effort_.calls <= kParseCost * effort_.matches;
  graph_.sort_edges();
  const bool succeeded = learn_from_unmatched(parse, target) &&
                         unmatched_.size() <= scan.lines() / 2 &&
                         std::ranges::all_of(unmatched_, [&](uint32_t line) {
                           return parse(line, trim_end(text_of_line(batch, scan, line)), nullptr);
                         });
  if (!succeeded && graph_.is_full()) graph_ = ShapeGraph(lexemes.fields());
  blocks_to_skip_ = succeeded && has_paid ? 0 : next_skip_;
  next_skip_ = succeeded && has_paid ? 0 : std::min(next_skip_ * 2 + 1, kLongestSkip);
  return succeeded;
}

void JsonShapes::match_all(LineScan& scan, Target& target) {
  const std::string_view text = target.batch.text;
  // A group should fit the fastest cache, but branches split it, and small parts cost more a line.
  const size_t group_size = graph_.has_branches() ? WaitingLines::kMost * 3 / 4 : 96;
  unmatched_.clear();
  while (scan.scanned < text.size()) {
    const size_t first_line = scan.lines();
    const size_t first_byte = scan.scanned;
    const size_t tries_before = effort_.tries;
    scan_lines(text, first_line + group_size, scan);
    const size_t count = scan.lines() - first_line;
    target.lexemes.make_room(scan.lines());
    if (target.batch.records.size() < scan.lines()) target.batch.records.resize(scan.lines());
    target.walk.prefetched = text.data() + scan.scanned;
    target.walk.prefetch_stride =
        std::min(scan.scanned - first_byte, text.size() - scan.scanned) / (count * tries_per_line_);
    for (size_t first = first_line; first < scan.lines(); first += WaitingLines::kMost) {
      Lines lines = new_lines();
      lines->size = std::min(WaitingLines::kMost, scan.lines() - first);
      lines->are_consecutive = true;
      std::iota(lines->numbers.begin(), lines->numbers.begin() + lines->size, first);
      match_group(std::move(lines), target);
    }
    tries_per_line_ = std::max<size_t>((effort_.tries - tries_before) / count, 1);
  }
  target.batch.records.resize(scan.lines());
  target.walk = {text.data(), text.data()};
}

// Learns from one line, then two, then four, and after each round tries the others again. Returns
// false at a line that is not a record.
bool JsonShapes::learn_from_unmatched(const Parser& parse, Target& target) {
  constexpr size_t kLargestRound = 16;
  std::vector<JsonValue> values;
  for (size_t round = 1; round <= kLargestRound && unmatched_.size() > target.scan.lines() / 128;
       round *= 2) {
    bool has_learnt = false;
    for (size_t left = round; left > 0 && !unmatched_.empty(); --left) {
      const uint32_t line = unmatched_.back();
      unmatched_.pop_back();
      const std::string_view text = text_of_line(target.batch, target.scan, line);
      values.clear();
      if (!parse(line, trim_end(text), text.size() <= kLongestShapedLine ? &values : nullptr))
        return false;
      has_learnt |= graph_.learn(text, values);
    }
    if (!has_learnt) break;
    match_unmatched_again(target);
  }
  return true;
}

void JsonShapes::match_unmatched_again(Target& target) {
  const std::vector<uint32_t> numbers = std::exchange(unmatched_, {});
  for (size_t first = 0; first < numbers.size(); first += WaitingLines::kMost) {
    Lines lines = new_lines();
    lines->size = std::min(WaitingLines::kMost, numbers.size() - first);
    std::copy_n(&numbers[first], lines->size, lines->numbers.begin());
    match_group(std::move(lines), target);
  }
}

// Takes the lines from their starts as far as they match. Those that get stuck become unmatched.
void JsonShapes::match_group(Lines lines, Target& target) {
  graph_.analyse();
  const uint32_t* const starts = target.scan.starts.data();
  Record* const records = target.batch.records.data();
  const std::span<const uint32_t> numbers(lines->numbers.data(), lines->size);
  uint32_t* from = lines->reached().data();
  for (const uint32_t line : numbers) {
    *from++ = starts[line];
    records[line] = {starts[line], starts[line + 1] - 1, line};
  }
  for (size_t field = 0; field < target.lexemes.fields(); ++field) {
    if (!graph_.field(field).may_be_absent) continue;
    Lexeme* const lexemes = target.lexemes.column(field);
    for (const uint32_t line : numbers) lexemes[line] = {};
  }

  waiting_.resize(graph_.states());
  waiting_[ShapeGraph::kStart] = std::move(lines);
  // Lines that have gone back round a loop wait for the next sweep.
  for (size_t left = numbers.size() + unmatched_.size();;) {
    for (const ShapeGraph::StateId id : graph_.order()) {
      while (waiting_[id]) leave_state(graph_.state(id), std::move(waiting_[id]), target);
    }
    if (Lines& ended = waiting_[ShapeGraph::kEnd]) {
      left -= ended->size;
      spare_.push_back(std::move(ended));
    }
    if (left == unmatched_.size()) return;
  }
}

void JsonShapes::leave_state(ShapeGraph::State& state, Lines lines, Target& target) {
  for (ShapeGraph::Edge& edge : state.edges) {
    const size_t matches = take_step(target.walk, edge.step, *lines);
    effort_ = {effort_.calls + 1, effort_.tries + lines->size, effort_.matches + matches};
    if (matches == 0) continue;
    edge.matches += matches;
    Lines& next = waiting_[edge.target];
    const size_t first = next ? next->size : 0;
    if (matches == lines->size && !next) {
      lines->advance();
      std::swap(next, lines);
    } else {
      if (!next) next = new_lines();
      move_matched(*lines, *next);
    }
    for (const size_t field : edge.fields)
      store_lexemes(target.walk.text, edge.step, *next, first, target.lexemes.column(field));
    if (edge.leading_space + edge.trailing_space > 0)
      trim_records(edge, *next, first, target.batch.records.data());
    if (!lines) return;
    if (lines->size == 0) break;
  }
  unmatched_.insert(unmatched_.end(), lines->numbers.begin(), lines->numbers.begin() + lines->size);
  spare_.push_back(std::move(lines));
}

JsonShapes::Lines JsonShapes::new_lines() {
  if (spare_.empty()) return std::make_unique<WaitingLines>();
  Lines lines = std::move(spare_.back());
  spare_.pop_back();
  lines->size = 0;
  lines->are_consecutive = false;
  return lines;
}

}  // namespace wmark
