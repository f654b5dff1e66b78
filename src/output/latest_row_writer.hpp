#pragma once

#include <atomic>
#include <memory>

#include "output/row_writer.hpp"

namespace wmark {

// For `--emit latest`. It holds rows back until `finish`, and then passes on the last row of each
// window and group unless that is a withdrawal, in the order of `wm show`.
class LatestRowWriter final : public RowWriter {
 public:
  LatestRowWriter(std::unique_ptr<RowWriter> out, size_t threads)
      : out_(std::move(out)), threads_(threads) {}

  void write(const Row& row) override;
  void write_all(const RowBuffer& rows) override;
  void finish() override;

  [[nodiscard]] size_t bytes() const { return bytes_; }  // Any thread may ask.

 private:
  void note_growth(size_t changes);

  std::unique_ptr<RowWriter> out_;
  size_t threads_;      // For picking the rows.
  RowBuffer held_;      // In the order of publication.
  size_t changes_ = 0;  // The rows since the last compaction that may replace an earlier one.
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace wmark
