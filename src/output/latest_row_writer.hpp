#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "core/arena.hpp"
#include "core/large_memory.hpp"
#include "output/row_writer.hpp"

namespace wmark {

// For `--emit latest`. It holds rows back until `finish`, and then passes on the last row of each
// window and group unless that is a withdrawal, in the order of `wm show`.
class LatestRowWriter final : public RowWriter {
 public:
  LatestRowWriter(std::unique_ptr<RowWriter> out, size_t value_count)
      : out_(std::move(out)), value_count_(value_count) {}

  void write(const Row& row) override;
  void finish() override;

  [[nodiscard]] size_t bytes() const { return bytes_; }  // Any thread may ask.

 private:
  struct Entry {
    Window window;
    Key group;
    Time watermark = kNoTime;
    int64_t revision = 0;
    uint32_t numbers = 0;  // Where its values begin in its bucket. A delta follows them.
    RowKind kind = RowKind::seal;
    Cause cause = Cause::none;
    bool has_delta = false;
  };
  // The rows of the windows that end within about one second, in the order of their publication.
  struct Bucket {
    LargeVector<Entry> entries;
    LargeVector<Decimal> numbers;
    Arena groups;
    size_t changes = 0;  // Entries since the last compaction that may replace an earlier one.

    [[nodiscard]] size_t bytes() const {
      return entries.bytes() + numbers.bytes() + groups.bytes();
    }
  };

  void add(const Row& row, Bucket& bucket) const;
  // Calls `visit(row)` for each row that still stands, in order.
  template <typename Visit>
  void for_each_latest(const Bucket& bucket, Visit visit);

  std::unique_ptr<RowWriter> out_;
  size_t value_count_;
  std::map<Time, Bucket> buckets_;
  std::pair<const Time, Bucket>* last_ = nullptr;
  std::vector<const Entry*> order_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace wmark
