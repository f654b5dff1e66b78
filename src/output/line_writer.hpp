#pragma once

#include <array>
#include <string>

#include "output/line.hpp"
#include "output/row_writer.hpp"

namespace wmark {

// Writes each row as one line, straight into the output's buffer.
class LineWriter : public RowWriter {
 public:
  LineWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : shape_(shape), options_(options), out_(out) {}

  void write(const Row& row) final {
    write_line(row.group, [&](Line line) { return put_row(line, row); });
  }

 protected:
  // Consecutive rows mostly share their times, so each column remembers its last.
  struct TimeColumn {
    Time time = kNever;
    std::array<char, 48> text{};
    size_t size = 0;
  };

  // `put(line)` writes one row, which has this group, and returns the line.
  template <typename Put>
  [[gnu::always_inline]] void write_line(std::string_view group, Put put) {
    char* const begin = out_.room(group.size() * kMostBytesPerEscape + room_for_rest_);
    out_.advance(static_cast<size_t>(put(Line{begin}).end - begin));
  }

  [[nodiscard]] virtual Line put_row(Line line, const Row& row) = 0;

  [[gnu::always_inline]] void put_time(Line& line, TimeColumn& column, Time time) const {
    if (time != column.time) {
      column.time = time;
      column.size = static_cast<size_t>(write_time(column.text.data(), time) - column.text.data());
    }
    std::memcpy(line.end, column.text.data(), column.text.size());
    line.end += column.size;
  }

  const JobShape& shape_;
  RowWriterOptions options_;
  size_t room_for_rest_ = 512 + Line::kSlack;
  TimeColumn start_, end_, watermark_, published_at_;

 private:
  [[nodiscard]] char* write_time(char* out, Time time) const {
    const bool is_json = options_.style.format == OutputFormat::json;
    if (time == kNoTime && !is_json) return out;
    if (time == kNoTime || !options_.style.iso_times) return in_seconds(time).write(out);
    const std::string text = options_.style.time(time);
    return is_json ? write_json_string(out, text) : out + text.copy(out, text.size());
  }

  Output& out_;
};

[[nodiscard]] std::unique_ptr<RowWriter> make_json_row_writer(Output& out, const JobShape& shape,
                                                              const RowWriterOptions& options);

}  // namespace wmark
