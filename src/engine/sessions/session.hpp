#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <memory>
#include <string>
#include <vector>

#include "core/serial.hpp"
#include "engine/cell_layout.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// A session as it was last published.
struct PublishedSession {
  Window window;
  int64_t revision = 0;
  std::vector<Decimal> values;
};

// One group's events that lie no further apart than the gap.
class Session {
 public:
  Session(Window span, const CellLayout& layout);

  void add(const Batch& batch, size_t row, const CellLayout& layout) {
    layout.add(cells_, batch, row);
    if (!layout.distincts().empty()) add_distinct(batch, row, layout);
  }
  // Merges `other` in, in time proportional to the smaller session.
  void absorb(Session other, const CellLayout& layout);
  [[nodiscard]] ConstCells cells() const { return cells_; }

  [[nodiscard]] size_t distinct_values() const;

  void save_window(SerialWriter& out) const;  // Writes the prefix of `save`'s output.
  void save(SerialWriter& out) const;
  static Window saved_window(SerialReader& in);  // Reads only that prefix.
  static Session restored(SerialReader& in, const CellLayout& layout);

  // Records an earlier version, to be withdrawn or corrected when this session is published.
  void replace(PublishedSession published) { rest().replaced = {std::move(published)}; }
  [[nodiscard]] std::vector<PublishedSession> take_replaced();  // In order.

  Window window;
  bool is_late = false;  // It is published as a correction.

 private:
  // Rarely used members are stored out of line, so that more sessions fit in the CPU cache.
  struct Rest {
    std::vector<PublishedSession> replaced;
    std::vector<absl::flat_hash_set<std::string>> values;  // For each distinct aggregate.
  };

  Rest& rest();
  void add_distinct(const Batch& batch, size_t row, const CellLayout& layout);
  void count_distinct(const CellLayout& layout);

  std::unique_ptr<Rest> rest_;
  absl::InlinedVector<Decimal, 2> cells_;
};

}  // namespace wmark
