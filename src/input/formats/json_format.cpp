#include "input/formats/json_format.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/text.hpp"
#include "input/formats/json_unnest.hpp"
#include "input/formats/json_values.hpp"
#include "input/formats/scan/byte_count.hpp"

namespace wmark {
namespace {

// Gives records the line numbers that they had before the text was rewritten as JSON Lines.
class RewrittenSplitter : public Splitter {
 public:
  explicit RewrittenSplitter(std::unique_ptr<Splitter> lines) : lines_(std::move(lines)) {}

  uint32_t split(Batch& batch, LexemeTable& lexemes) override {
    lines_->split(batch, lexemes);
    LineCounter for_records{batch.text};
    for (Record& record : batch.records) record.line = for_records.up_to(record.begin);
    std::ranges::stable_sort(batch.bad, {}, [](const BadRecord& bad) { return bad.record.begin; });
    LineCounter for_bad{batch.text};
    for (BadRecord& bad : batch.bad) {
      const std::string_view value = trim(batch.text_of(bad.record));
      bad.record.begin = static_cast<uint32_t>(value.data() - batch.text.data());
      bad.record.line = for_bad.up_to(bad.record.begin);
      if (!bad.is_malformed) continue;
      // Once brackets or quotes are unbalanced, nobody knows where the next value begins.
      bad.can_skip = !value.starts_with('{');
      if (bad.can_skip) bad.problem = kNoObjectInArray;
    }
    return for_records.up_to(batch.text.size());
  }

  std::vector<std::string> field_names(std::string_view record) override {
    return lines_->field_names(record);
  }
  std::string advice_on_missing_time(std::string_view record) override {
    return lines_->advice_on_missing_time(record);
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

class JsonFormat : public Format {
 public:
  JsonFormat(const ReadOptions& options, bool is_rewritten)
      : options_(options), is_rewritten_(is_rewritten) {}

  size_t find_last_record_end(std::string_view text, size_t from) override {
    const auto* end = static_cast<const char*>(::memrchr(&text[from], '\n', text.size() - from));
    return end == nullptr ? 0 : static_cast<size_t>(end - text.data()) + 1;
  }

  [[nodiscard]] std::string_view long_record_hint() const override {
    if (!options_.unnest.empty())
      return "; under --unnest, that holds for all its elements together";
    return is_rewritten_ ? "" : "; if it is many objects back to back, give --input-format json";
  }

  [[nodiscard]] std::unique_ptr<Splitter> make_splitter() const override {
    auto lines = make_event_splitter(options_, ObjectsOnLine::any);
    return is_rewritten_ ? std::make_unique<RewrittenSplitter>(std::move(lines)) : std::move(lines);
  }

 private:
  const ReadOptions& options_;
  bool is_rewritten_;
};

}  // namespace

std::unique_ptr<Format> json_lines_format(const ReadOptions& options) {
  return std::make_unique<JsonFormat>(options, false);
}

std::unique_ptr<Format> json_values_format(const ReadOptions& options) {
  return std::make_unique<JsonFormat>(options, true);
}

}  // namespace wmark
