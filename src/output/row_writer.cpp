#include "output/row_writer.hpp"

#include <algorithm>

#include "output/line_writer.hpp"
#include "output/parquet_row_writer.hpp"
#include "output/quoting.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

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
      : LineWriter(out, shape, options), value_count_(shape.value_count()) {
    room_for_rest_ += 2 * value_count_ * (Decimal::kMaxChars + 1) + shape.by.size() * 4;
    if (!options.continues) Table(out, options.style, headings_of(shape, options)).finish();
  }

 private:
  Line put_row(Line line, const Row& row) override {
    const auto put_time_cell = [&](TimeColumn& column, Time time) {
      line.put(",");
      put_time(line, column, time);
    };
    const auto put_number_cell = [&](std::span<const Decimal> numbers, size_t index) {
      line.put(",");
      if (!numbers.empty() && !numbers[index].is_null()) line.put(numbers[index]);
    };
    line.put(name_of(row.kind));
    put_time_cell(start_, row.window.start);
    put_time_cell(end_, row.window.end);
    for_each_key_part(row.group, shape_.by.size(),
                      [&](size_t, std::optional<std::string_view> part) {
                        cell_ = ',';
                        if (part) append_csv_text(cell_, *part);
                        line.put(cell_);
                      });
    line.put(",");
    if (row.has_revision()) line.put_count(row.revision);
    line.put(",");
    if (row.cause != Cause::none) line.put(name_of(row.cause));
    for (size_t value = 0; value < value_count_; ++value) put_number_cell(row.values, value);
    for (size_t value = 0; value < value_count_; ++value) {
      if (shape_.has_delta(value)) put_number_cell(row.delta, value);
    }
    put_time_cell(watermark_, row.watermark);
    if (options_.shows_publication) {
      line.put(",");
      line.put_count(row.sequence);
      put_time_cell(published_at_, row.published_at);
    }
    line.put("\n");
    return line;
  }

  std::string cell_;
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
    for (size_t value = 0; value < shape_.value_count(); ++value) {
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
  if (options.style.is_parquet) return make_parquet_row_writer(out, shape, options);
  switch (options.style.format) {
    case OutputFormat::csv: return std::make_unique<CsvRowWriter>(out, shape, options);
    case OutputFormat::table: return std::make_unique<TableRowWriter>(out, shape, options);
    case OutputFormat::json: break;
  }
  return make_json_row_writer(out, shape, options);
}

}  // namespace wmark
