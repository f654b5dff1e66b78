#include "output/row_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "output/quoting.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

// Rows come in runs that share their window and watermark, whose text is made once for each run.
class LineWriter : public RowWriter {
 public:
  LineWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : out_(out), shape_(shape), options_(options) {}

  void write(const Row& row) final {
    if (head_.empty() || row.kind != last_.kind || row.window != last_.window) head_ = head_of(row);
    if (tail_.empty() || row.watermark != last_.watermark || options_.shows_publication) {
      tail_ = tail_of(row);
    }
    last_ = row;
    // An escaped byte takes at most six.
    char* const line =
        out_.room(head_.size() + row.group.size() * 6 + room_for_rest_ + tail_.size());
    end_ = line;
    put(head_);
    put_middle(row);
    put(tail_);
    out_.advance(static_cast<size_t>(end_ - line));
  }

 protected:
  [[nodiscard]] virtual std::string head_of(const Row& row) const = 0;
  virtual void put_middle(const Row& row) = 0;
  [[nodiscard]] virtual std::string tail_of(const Row& row) const = 0;

  void put(std::string_view text) {
    std::memcpy(end_, text.data(), text.size());
    end_ += text.size();
  }
  void put(Decimal value) { end_ = value.write(end_); }
  void put(int64_t value) { end_ = std::to_chars(end_, end_ + 20, value).ptr; }

  // Most groups are one field of letters and digits, which no format has to quote.
  [[nodiscard]] bool is_plain(std::string_view group) const {
    const auto is_plain_byte = [](char c) {
      return c >= '0' && c <= 'z' && c != '\\' && c != ';' && c != '=' && c != '@';
    };
    return shape_.by.size() == 1 && !group.empty() && std::ranges::all_of(group, is_plain_byte);
  }

  Output& out_;
  const JobShape& shape_;
  RowWriterOptions options_;
  size_t room_for_rest_ = 256;
  std::string scratch_;

 private:
  Row last_;
  std::string head_;
  std::string tail_;
  char* end_ = nullptr;
};

class JsonRowWriter final : public LineWriter {
 public:
  JsonRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : LineWriter(out, shape, options),
        fields_(labels_of(shape.by)),
        values_(labels_of(shape.value_names())) {}

 private:
  std::vector<std::string> labels_of(const std::vector<std::string>& names) {
    std::vector<std::string> labels;
    for (const std::string& name : names) {
      std::string& label = labels.emplace_back(labels.empty() ? "" : ",");
      append_json_string(label, name);
      label += ':';
      room_for_rest_ += 2 * (label.size() + Decimal::kMaxChars);
    }
    return labels;
  }

  [[nodiscard]] std::string time_of(Time time) const {
    if (time == kNoTime) return "null";
    return options_.style.iso_times ? '"' + options_.style.time(time) + '"'
                                    : options_.style.time(time);
  }

  [[nodiscard]] std::string head_of(const Row& row) const override {
    return R"({"kind":")" + std::string(name_of(row.kind)) + R"(","window_start":)" +
           time_of(row.window.start) + R"(,"window_end":)" + time_of(row.window.end) +
           R"(,"group":{)";
  }

  void put_middle(const Row& row) override {
    put_group(row.group);
    put("}");
    if (row.kind != RowKind::missed && row.kind != RowKind::open) {
      put(R"(,"revision":)");
      put(row.revision);
    }
    if (row.cause != Cause::none) {
      put(R"(,"cause":")");
      put(name_of(row.cause));
      put("\"");
    }
    if (!row.delta.empty()) put_numbers(R"(,"delta":{)", row.delta, false);
    if (!row.values.empty()) put_numbers(R"(,"values":{)", row.values, true);
  }

  void put_group(std::string_view group) {
    if (is_plain(group)) {
      put(fields_[0]);
      put("\"");
      put(group);
      put("\"");
      return;
    }
    for_each_key_part(group, fields_.size(),
                      [&](size_t field, std::optional<std::string_view> part) {
                        scratch_ = part ? "" : "null";
                        if (part) append_json_string(scratch_, *part);
                        put(fields_[field]);
                        put(scratch_);
                      });
  }

  [[gnu::always_inline]] void put_numbers(std::string_view opening,
                                          std::span<const Decimal> numbers, bool shows_null) {
    put(opening);
    for (size_t index = 0; index < numbers.size(); ++index) {
      if (numbers[index].is_null() && !shows_null) continue;
      put(values_[index]);
      put(numbers[index]);
    }
    put("}");
  }

  [[nodiscard]] std::string tail_of(const Row& row) const override {
    std::string tail = R"(,"watermark":)" + time_of(row.watermark);
    if (options_.shows_publication) {
      tail += R"(,"seq":)" + std::to_string(row.sequence) + R"(,"published_at":)" +
              time_of(row.published_at);
    }
    return tail + "}\n";
  }

  std::vector<std::string> fields_;
  std::vector<std::string> values_;
};

std::vector<std::string> headings_of(const JobShape& shape, const RowWriterOptions& options) {
  std::vector<std::string> headings{"kind", "window_start", "window_end"};
  headings.insert(headings.end(), shape.by.begin(), shape.by.end());
  headings.insert(headings.end(), {"revision", "cause"});
  const std::vector<std::string> names = shape.value_names();
  headings.insert(headings.end(), names.begin(), names.end());
  for (size_t value = 0; value < names.size(); ++value) {
    if (shape.has_delta(value)) headings.push_back("delta_" + names[value]);
  }
  headings.emplace_back("watermark");
  if (options.shows_publication) headings.insert(headings.end(), {"seq", "published_at"});
  return headings;
}

class CsvRowWriter final : public LineWriter {
 public:
  CsvRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : LineWriter(out, shape, options), value_count_(shape.value_names().size()) {
    room_for_rest_ += 2 * value_count_ * (Decimal::kMaxChars + 1) + shape.by.size() * 4;
    if (!options.continues) Table(out, options.style, headings_of(shape, options)).finish();
  }

 private:
  [[nodiscard]] std::string time_of(Time time) const {
    return time == kNoTime ? "," : "," + options_.style.time(time);
  }

  [[nodiscard]] std::string head_of(const Row& row) const override {
    return std::string(name_of(row.kind)) + time_of(row.window.start) + time_of(row.window.end) +
           ",";
  }

  void put_middle(const Row& row) override {
    for_each_key_part(row.group, shape_.by.size(),
                      [&](size_t, std::optional<std::string_view> part) {
                        scratch_.clear();
                        if (part) append_csv_text(scratch_, *part);
                        put(scratch_);
                        put(",");
                      });
    if (row.kind != RowKind::missed && row.kind != RowKind::open) put(row.revision);
    put(",");
    put(name_of(row.cause));
    for (size_t value = 0; value < value_count_; ++value) put_cell(row.values, value);
    for (size_t value = 0; value < value_count_; ++value) {
      if (shape_.has_delta(value)) put_cell(row.delta, value);
    }
  }

  void put_cell(std::span<const Decimal> numbers, size_t index) {
    put(",");
    if (!numbers.empty() && !numbers[index].is_null()) put(numbers[index]);
  }

  [[nodiscard]] std::string tail_of(const Row& row) const override {
    if (!options_.shows_publication) return time_of(row.watermark) + "\n";
    return time_of(row.watermark) + "," + std::to_string(row.sequence) + time_of(row.published_at) +
           "\n";
  }

  size_t value_count_;
};

// Narrower than the other formats, so that it fits a terminal.
class TableRowWriter final : public RowWriter {
 public:
  TableRowWriter(Output& out, const JobShape& shape, RowWriterOptions options)
      : shape_(shape), options_(std::move(options)), table_(out, options_.style, headings()) {}

  void write(const Row& row) override {
    table_.text(std::string(name_of(row.kind))).time(row.window.start).time(row.window.end);
    table_.group(row.group, shape_.by.size());
    for (size_t value = 0; value < shape_.aggregates.size() + 2; ++value) {
      table_.number(row.values.empty() ? Decimal::null() : row.values[value]);
    }
    if (row.delta.empty()) {
      table_.blank().blank().blank();
    } else {
      table_.change(row.delta[0]).change(row.delta[1]).text(std::string(name_of(row.cause)));
    }
    if (options_.shows_publication) table_.time(floor_to(row.published_at, kSecond));
  }

  void flush() override { table_.flush(); }

 private:
  [[nodiscard]] std::vector<std::string> headings() const {
    std::vector<std::string> headings{"kind", "window_start", "window_end"};
    headings.insert(headings.end(), shape_.by.begin(), shape_.by.end());
    std::ranges::move(shape_.value_names(), std::back_inserter(headings));
    headings.insert(headings.end(), {"+events", "+amount", "cause"});
    if (options_.shows_publication) headings.emplace_back("published_at");
    return headings;
  }

  const JobShape& shape_;
  RowWriterOptions options_;
  Table table_;
};

}  // namespace

std::unique_ptr<RowWriter> make_row_writer(Output& out, const JobShape& shape,
                                           const RowWriterOptions& options) {
  if (out.own_row_writer) return out.own_row_writer(shape, options);
  switch (options.style.format) {
    case OutputFormat::csv: return std::make_unique<CsvRowWriter>(out, shape, options);
    case OutputFormat::table: return std::make_unique<TableRowWriter>(out, shape, options);
    case OutputFormat::json: break;
  }
  return std::make_unique<JsonRowWriter>(out, shape, options);
}

}  // namespace wmark
