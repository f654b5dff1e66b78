#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

#include "output/row_writer.hpp"

namespace wmark {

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

[[nodiscard]] std::unique_ptr<RowWriter> make_json_row_writer(Output& out, const JobShape& shape,
                                                              const RowWriterOptions& options);

}  // namespace wmark
