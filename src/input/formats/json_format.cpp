#include "input/formats/json_format.hpp"

#include <cstring>
#include <utility>

#include "core/text.hpp"
#include "input/bytes/byte_source.hpp"
#include "input/formats/json_splitter.hpp"
#include "input/formats/scan/byte_count.hpp"
#include "input/formats/scan/json_scan.hpp"

namespace wmark {
namespace {

class JsonLinesFormat : public Format {
 public:
  explicit JsonLinesFormat(std::vector<Field> fields) : fields_(std::move(fields)) {}

  size_t find_last_record_end(std::span<char> text, size_t from) override {
    const auto* end = static_cast<const char*>(::memrchr(&text[from], '\n', text.size() - from));
    return end == nullptr ? 0 : static_cast<size_t>(end - text.data()) + 1;
  }

  [[nodiscard]] std::unique_ptr<Splitter> make_splitter() const override {
    return make_json_splitter(fields_);
  }

 private:
  std::vector<Field> fields_;
};

// An array is rewritten in place as JSON Lines: its brackets and commas become line breaks, and its
// own line breaks become this, so that places can still be named by their true line.
constexpr char kFormerLineBreak = '\t';

class ArraySplitter : public Splitter {
 public:
  explicit ArraySplitter(const std::vector<Field>& fields) : lines_(make_json_splitter(fields)) {}

  uint32_t split(Batch& batch, CellTable& cells) override {
    lines_->split(batch, cells);
    LineCounter for_records{batch.text};
    for (Record& record : batch.records) record.line = for_records.up_to(record.begin);
    LineCounter for_bad{batch.text};
    for (BadRecord& bad : batch.bad) {
      const std::string_view element = trim(batch.text_of(bad.record));
      bad.record.begin = static_cast<uint32_t>(element.data() - batch.text.data());
      bad.record.line = for_bad.up_to(bad.record.begin);
      // Once brackets or quotes are unbalanced, nobody knows where the next element begins.
      bad.can_skip = !element.starts_with('{');
      if (bad.can_skip) bad.problem = "an element of the array is not a JSON object";
    }
    return for_records.up_to(batch.text.size());
  }

  std::vector<std::string> field_names(std::string_view record) override {
    return lines_->field_names(record);
  }

 private:
  struct LineCounter {
    std::string_view text;
    size_t counted = 0;
    uint32_t lines = 0;

    uint32_t up_to(size_t offset) {
      const size_t from = std::exchange(counted, offset);
      lines +=
          static_cast<uint32_t>(count_byte(text.substr(from, offset - from), kFormerLineBreak));
      return lines;
    }
  };

  std::unique_ptr<Splitter> lines_;
};

class JsonArrayFormat : public Format {
 public:
  explicit JsonArrayFormat(std::vector<Field> fields) : fields_(std::move(fields)) {
    rewrites_text = true;
  }

  size_t find_last_record_end(std::span<char> text, size_t from) override {
    size_t end = 0;
    for (size_t at = from; at < text.size() && fault_ == nullptr; ++at) {
      if (depth_ > 1 && !escaped_)
        at = skip_plain_json({text.data(), text.size() - 1}, at, in_string_);
      char& c = text[at];
      if (in_string_) {
        pass_in_string(c);
      } else if (ends_element(c)) {
        c = '\n';
        end = at + 1;
      }
    }
    // The elements before a fault are delivered first, so that its line is known.
    if (fault_ != nullptr && end == 0) throw InputFault(fault_);
    return end;
  }

  void check_end() const override {
    if (fault_ != nullptr) throw InputFault(fault_);
    if (depth_ > 0) throw InputFault("the JSON array is cut short");
  }

  [[nodiscard]] std::unique_ptr<Splitter> make_splitter() const override {
    return std::make_unique<ArraySplitter>(fields_);
  }

 private:
  void pass_in_string(char c) {
    if (c == '\n') fault_ = "a string in the JSON array has no closing quote";
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  }

  bool ends_element(char& c) {
    if (is_space(c)) {
      c = c == '\n' ? kFormerLineBreak : ' ';
      return false;
    }
    if (depth_ == 0 && c != '[') {
      fault_ = "there is text outside the JSON array";
      return false;
    }
    in_string_ = c == '"';
    if (c == '[' || c == '{') return ++depth_ == 1;
    if (c == ']' || (c == '}' && depth_ > 1)) return --depth_ == 0;
    return c == ',' && depth_ == 1;
  }

  std::vector<Field> fields_;
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  const char* fault_ = nullptr;
};

}  // namespace

std::unique_ptr<Format> json_lines_format(std::vector<Field> fields) {
  return std::make_unique<JsonLinesFormat>(std::move(fields));
}

std::unique_ptr<Format> json_array_format(std::vector<Field> fields) {
  return std::make_unique<JsonArrayFormat>(std::move(fields));
}

}  // namespace wmark
