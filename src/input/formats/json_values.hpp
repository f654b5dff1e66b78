#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "input/bytes/byte_source.hpp"

// JSON that is not one object a line is rewritten so that it is, and then read as JSON Lines.
namespace wmark {

// The original line breaks become this byte, so that messages can still give the original line
// number.
inline constexpr char kFormerLineBreak = '\t';

// Finds where each element of an array ends, and each object that stands by itself. An array's
// brackets and commas become line breaks, so its bytes keep their offsets.
class JsonLineBreaker {
 public:
  // Changes the text in place, and returns how much of it is sound; `fault` says why not all.
  size_t add(std::span<char> text);
  // Of the last text: the offset after each object that stands by itself, and so needs a line
  // break.
  [[nodiscard]] const std::vector<size_t>& object_ends() const { return object_ends_; }
  [[nodiscard]] const char* fault() const { return fault_; }
  [[nodiscard]] bool is_in_array() const { return depth_ > 0 && is_array_; }

 private:
  void pass_in_string(char c);
  [[nodiscard]] bool ends_element(char c);

  int64_t depth_ = 0;
  bool is_array_ = false;  // The outermost value.
  bool in_string_ = false;
  bool escaped_ = false;
  const char* fault_ = nullptr;
  std::vector<size_t> object_ends_;
};

[[nodiscard]] std::unique_ptr<ByteSource> as_json_lines(std::unique_ptr<ByteSource> source);

// Whether text that begins with an object goes on as anything but JSON Lines: the object is
// pretty-printed, or the next follows on its line.
[[nodiscard]] bool needs_line_breaks(PeekedBytes& bytes);

}  // namespace wmark
