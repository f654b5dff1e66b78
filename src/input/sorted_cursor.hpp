#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "input/cursor.hpp"

namespace wmark {

// Reads another cursor to its end, keeping its columns, then gives the events out in a stable order
// by the last number column.
class SortedCursor : public Cursor {
 public:
  // The records' text is kept only with `keeps_text`.
  SortedCursor(std::unique_ptr<Cursor> unsorted, bool keeps_text)
      : unsorted_(std::move(unsorted)), keeps_text_(keeps_text) {}

  State refill(InputListener& listener) override;
  bool save_position() override {
    return is_sorted_ && next_ == order_.size() && unread.size() == 0;
  }
  [[nodiscard]] int64_t bytes_read() const override { return unsorted_->bytes_read(); }

 private:
  struct Entry {
    Decimal ordinal;
    uint32_t batch = 0;
    uint32_t row = 0;
  };

  void keep(const Events& events);

  std::unique_ptr<Cursor> unsorted_;
  bool keeps_text_;
  std::deque<Batch> batches_;
  std::vector<Entry> order_;
  bool is_sorted_ = false;
  size_t next_ = 0;
};

}  // namespace wmark
