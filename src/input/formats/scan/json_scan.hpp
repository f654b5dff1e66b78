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
  bool has_backslash = false;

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
    string,   // Any bytes but a quote and control characters, and escapes.
    literal,  // One or more digits, small letters and the three marks "-./".
  };
  // A byte is within if, once flipped and shifted, it is below the limit as a signed number.
  struct Range {
    std::array<char, kPlaces> shift{};
    std::array<char, kPlaces> limit{};
  };

  // `usual_length` is the value's, and decides only how many places are tested at once.
  ShapeStep(std::string_view fixed, Value kind, size_t usual_length);

  std::array<char, kPlaces> flip{};
  std::array<Range, 2> ranges;
  uint32_t size = 0;  // Of the fixed bytes.
  Value value;
  bool is_wide;
};

// Lines that are taken through a shape together.
struct ShapeWalk {
  // Every step passes over the same lines, which must therefore stay in the fastest cache.
  static constexpr size_t kMostLines = 128;
  using Offsets = std::array<uint32_t, kMostLines + 8>;  // With room for a vector's overhang.

  std::string_view text;
  bool has_backslash = false;
  // Each step of each line loads a little of the text that comes next, which would otherwise be
  // waited for with nothing to do.
  const char* prefetched = nullptr;
  size_t prefetch_stride = 0;
};

// For each line's offset in `from`, gives in `to` the offset past the step. Where the step does not
// match, it gives that of the line break with which the text ends, and with which no step may
// begin.
void take_step(ShapeWalk& walk, const ShapeStep& step, size_t lines, const ShapeWalk::Offsets& from,
               ShapeWalk::Offsets& to);

// In a JSON array: the offset of the next bracket outside strings, backslash or control character,
// or one near the text's end. `in_string` moves along.
[[nodiscard]] size_t skip_plain_json(std::string_view text, size_t from, bool& in_string);

}  // namespace wmark
