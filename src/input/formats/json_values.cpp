#include "input/formats/json_values.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/format.hpp"
#include "input/formats/scan/json_scan.hpp"

namespace wmark {
namespace {

class JsonValueBytes : public RewrittenBytes {
 public:
  using RewrittenBytes::RewrittenBytes;

 private:
  void rewrite(std::string_view bytes, std::string& out) override {
    if (bytes.empty() && breaker_.is_in_array()) throw InputFault("the JSON array is cut short");
    breaker_.add(bytes, out);
  }

  JsonLineBreaker breaker_;
};

}  // namespace

void JsonLineBreaker::add(std::string_view text, std::string& out) {
  size_t copied = 0;
  const auto copy_up_to = [&](size_t end) {
    out += text.substr(copied, end - copied);
    copied = end;
  };
  const auto replace = [&](size_t at, char by) {
    copy_up_to(at);
    out += by;
    ++copied;
  };
  for (size_t at = 0; at < text.size(); ++at) {
    if (depth_ > (is_array_ ? 1 : 0) && !escaped_)
      at = skip_plain_json(text.substr(0, text.size() - 1), at, in_string_);
    const char c = text[at];
    if (in_string_) {
      pass_in_string(c);
    } else if (is_space(c)) {
      if (c != ' ') replace(at, c == '\n' ? kFormerLineBreak : ' ');
    } else if (depth_ == 0 && kByteOrderMark.find(c) != std::string_view::npos) {
      replace(at, ' ');  // Files that were joined each bring their own.
    } else if (ends_element(c)) {
      if (is_array_) {
        replace(at, '\n');
      } else {
        copy_up_to(at + 1);
        out += '\n';
      }
    }
  }
  copy_up_to(text.size());
}

void JsonLineBreaker::pass_in_string(char c) {
  if (c == '\n') throw InputFault("a JSON string has no closing quote");
  in_string_ = escaped_ || c != '"';
  escaped_ = !escaped_ && c == '\\';
}

bool JsonLineBreaker::ends_element(char c) {
  if (depth_ == 0) {
    if (c != '[' && c != '{')
      throw InputFault("there is text outside the JSON's arrays and objects");
    depth_ = 1;
    return is_array_ = c == '[';
  }
  in_string_ = c == '"';
  if (c == '[' || c == '{') ++depth_;
  if (c == ']' || (c == '}' && (depth_ > 1 || !is_array_))) return --depth_ == 0;
  return c == ',' && depth_ == 1 && is_array_;
}

std::unique_ptr<ByteSource> as_json_lines(std::unique_ptr<ByteSource> source) {
  return std::make_unique<JsonValueBytes>(std::move(source));
}

// A first line that is merely cut short must leave the lines after it readable. So the object
// counts as pretty-printed only if its second line cannot be another record.
bool needs_line_breaks(PeekedBytes& bytes) {
  constexpr size_t kMostBytes = 1 << 20;
  const auto has_byte = [&](size_t offset) {
    return offset < kMostBytes && (offset < bytes.head().size() || bytes.peek_more());
  };
  const auto skip = [&](size_t offset, std::string_view blanks) {
    while (has_byte(offset) && blanks.find(bytes.head()[offset]) != std::string_view::npos)
      ++offset;
    return offset;
  };
  JsonLineBreaker breaker;
  std::string lines;
  for (size_t offset = bytes.head().find('{'); has_byte(offset);) {
    const std::string_view rest = bytes.head().substr(offset, 256);
    const std::string_view part = rest.substr(0, rest.find('\n'));
    lines.clear();
    try {
      breaker.add(part, lines);
    } catch (const InputFault&) {
      return false;
    }
    if (const size_t end = lines.find('\n'); end != std::string::npos) {
      const size_t next = skip(offset + end, " \t\r");
      return has_byte(next) && bytes.head()[next] == '{';
    }
    offset += part.size();
    if (part.size() == rest.size()) continue;
    const size_t next = skip(offset, " \t\r\n");
    if (!has_byte(next)) return false;
    const char c = bytes.head()[next];
    return c == '"' || c == ',' || c == '}' || (c == '{' && bytes.head()[next - 1] != '\n');
  }
  return false;
}

}  // namespace wmark
