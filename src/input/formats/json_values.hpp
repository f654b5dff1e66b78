#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "input/bytes/byte_source.hpp"

// JSON that is not one object a line is rewritten so that it is, and then read as JSON Lines.
namespace wmark {

// The text's own line breaks become this, so that places can still be named by their true line.
inline constexpr char kFormerLineBreak = '\t';

// Gives a line to each element of an array, and to each object that stands by itself. An array's
// brackets and commas become line breaks, so its bytes keep their offsets.
class JsonLineBreaker {
 public:
  // Appends to `out`. Throws an InputFault where the structure is lost.
  void add(std::string_view text, std::string& out);
  [[nodiscard]] bool is_in_array() const { return depth_ > 0 && is_array_; }

 private:
  void pass_in_string(char c);
  [[nodiscard]] bool ends_element(char c);

  int64_t depth_ = 0;
  bool is_array_ = false;  // The outermost value.
  bool in_string_ = false;
  bool escaped_ = false;
};

[[nodiscard]] std::unique_ptr<ByteSource> as_json_lines(std::unique_ptr<ByteSource> source);

// Whether text that begins with an object goes on as anything but JSON Lines: the object is
// pretty-printed, or the next follows on its line.
[[nodiscard]] bool needs_line_breaks(PeekedBytes& bytes);

}  // namespace wmark
