#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

// The loops that look at every byte of JSON, in vector instructions chosen at run time.
namespace wmark {

// What is known of the lines of a text, as far as it has been scanned.
struct LineScan {
  std::vector<uint32_t> starts{0};  // 0, and the offset after each line break.
  size_t scanned = 0;
  bool is_ascii = true;

  [[nodiscard]] size_t lines() const { return starts.size() - 1; }
};

// Goes on until it has found at least `lines` in all, or the text ends.
void scan_lines(std::string_view text, size_t lines, LineScan& scan);

// Some fixed bytes of a JSON line, and the value that follows them. Each place has two ranges of
// bytes that may stand there, so one test finds both a mismatch and the value's end.
struct ShapeStep {
  static constexpr size_t kMostFixed = 40;
  static constexpr size_t kPlaces = 64;
  enum class Value : uint8_t {
    none,
    string,   // Any bytes but a quote, a backslash and control characters.
    literal,  // One or more digits, small letters and the three marks "-./".
  };
  // A byte is within if, once flipped and shifted, it is below the limit as a signed number.
  struct Range {
    std::array<char, kPlaces> shift{};
    std::array<char, kPlaces> limit{};
  };

  // `usual_length` is the value's, and decides only how many places are tested at once.
  ShapeStep(std::string_view fixed, Value kind, size_t usual_length);

  // Lets the string hold only ASCII, or anything again.
  void require_ascii(bool is_required);

  std::array<char, kPlaces> flip{};
  std::array<Range, 2> ranges;
  uint32_t size = 0;  // Of the fixed bytes.
  Value value;
  bool is_wide;  // All the places are tested at once, and not just the first half.
  bool is_ascii = false;
  bool has_escapes = false;  // The string may hold escapes too, which takes a second look.

 private:
  void allow(size_t place, size_t range, int least, int most);
};

// Lines that have reached the same state of a ShapeGraph.
class WaitingLines {
 public:
  static constexpr size_t kMost = 384;
  using Column = std::array<uint32_t, kMost + 8>;  // With room for a vector's overhang.

  // Offsets in the text. `reached` is how far each line has matched. `other` is where the last step
  // would take the line or, once the line has advanced, where it came from.
  [[nodiscard]] Column& reached() { return offsets_[current_]; }
  [[nodiscard]] Column& other() { return offsets_[1 - current_]; }
  [[nodiscard]] const Column& reached() const { return offsets_[current_]; }
  [[nodiscard]] const Column& other() const { return offsets_[1 - current_]; }
  // For when the last step has matched all the lines.
  void advance() { current_ = 1 - current_; }

  size_t size = 0;
  bool are_consecutive = false;
  Column numbers{};

 private:
  std::array<Column, 2> offsets_{};
  size_t current_ = 0;
};

inline constexpr uint32_t kNoMatch = 0;

struct ShapeWalk {
  const char* text = nullptr;  // Whole lines, and padding.
  // Each try prefetches a little of the next group's text, so that memory is read meanwhile.
  const char* prefetched = nullptr;
  size_t prefetch_stride = 0;
};

// Sets each line's `other` to the offset past the step, or to kNoMatch, and returns how many match.
// It makes the step wide if its values often outgrow a narrow one.
size_t take_step(ShapeWalk& walk, ShapeStep& step, WaitingLines& lines);

// Advances the lines that the last step has matched, and moves them to the end of `into`.
void move_matched(WaitingLines& lines, WaitingLines& into);

// In a JSON array: the offset of the next bracket outside strings, backslash or control character,
// or one near the text's end. `in_string` moves along.
[[nodiscard]] size_t skip_plain_json(std::string_view text, size_t from, bool& in_string);

}  // namespace wmark
