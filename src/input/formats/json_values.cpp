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
  size_t rewrite(std::span<char> bytes, std::string& more) override {
    if (bytes.empty() && breaker_.is_in_array()) throw InputFault("the JSON array is cut short");
    const std::string_view text(bytes.data(), breaker_.add(bytes));
    if (breaker_.object_ends().empty() && breaker_.fault() == nullptr) return text.size();
    size_t copied = 0;
    for (const size_t end : breaker_.object_ends()) {
      more.append(text.substr(copied, end - copied)).push_back('\n');
      copied = end;
    }
    more += text.substr(copied);
    if (breaker_.fault() != nullptr) throw InputFault(breaker_.fault());
    return 0;
  }

  JsonLineBreaker breaker_;
};

}  // namespace

[[gnu::always_inline]] inline void JsonLineBreaker::pass_in_string(char c) {
  if (c == '\n') fault_ = "a JSON string has no closing quote";
  in_string_ = escaped_ || c != '"';
  escaped_ = !escaped_ && c == '\\';
}

[[gnu::always_inline]] inline bool JsonLineBreaker::ends_element(char c) {
  if (depth_ == 0) {
    if (c != '[' && c != '{') fault_ = "there is text outside the JSON's arrays and objects";
    depth_ = 1;
    return is_array_ = c == '[';
  }
  in_string_ = c == '"';
  if (c == '[' || c == '{') ++depth_;
  if (c == ']' || (c == '}' && (depth_ > 1 || !is_array_))) return --depth_ == 0;
  return c == ',' && depth_ == 1 && is_array_;
}

size_t JsonLineBreaker::add(std::span<char> text) {
  object_ends_.clear();
  for (size_t at = 0; at < text.size(); ++at) {
    if (depth_ > (is_array_ ? 1 : 0) && !escaped_)
      at = skip_plain_json({text.data(), text.size() - 1}, at, in_string_);
    char& c = text[at];
    if (in_string_) {
      pass_in_string(c);
    } else if (is_space(c) || (depth_ == 0 && kByteOrderMark.contains(c))) {
      c = c == '\n' ? kFormerLineBreak : ' ';  // Files that were joined each bring their own mark.
    } else if (ends_element(c)) {
      if (is_array_) c = '\n';
      if (!is_array_) object_ends_.push_back(at + 1);
    }
    if (fault_ != nullptr) return at;
  }
  return text.size();
}

std::unique_ptr<ByteSource> as_json_lines(std::unique_ptr<ByteSource> source) {
  return std::make_unique<JsonValueBytes>(std::move(source));
}

// A first line that is merely cut short must leave the lines after it readable. So the object
// counts as pretty-printed only if its second line cannot be another record.
bool needs_line_breaks(PeekedBytes& bytes) {
  const size_t first = bytes.head().find('{');
  const size_t limit = first + (64 << 10);
  const auto has_byte = [&](size_t offset) {
    return offset < limit && (offset < bytes.head().size() || bytes.peek_more());
  };
  const auto skip = [&](size_t offset, std::string_view blanks) {
    while (has_byte(offset) && blanks.contains(bytes.head()[offset])) ++offset;
    return offset;
  };
  JsonLineBreaker breaker;
  std::string copy;
  for (size_t offset = first; has_byte(offset);) {
    const std::string_view rest = bytes.head().substr(offset, 256);
    const std::string_view part = rest.substr(0, rest.find('\n'));
    copy = part;
    breaker.add(copy);
    if (!breaker.object_ends().empty()) {
      const size_t next = skip(offset + breaker.object_ends()[0], " \t\r");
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
