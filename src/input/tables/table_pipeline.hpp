#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/doorbell.hpp"
#include "input/decode_pipeline.hpp"
#include "input/tables/table_decoder.hpp"

namespace wmark {

// Loads a table's pieces and decodes slices of them on all threads, and gives those out in order.
// Only the caller's thread asks the source for pieces, and it works too while it would wait.
class TablePipeline {
 public:
  TablePipeline(std::shared_ptr<TableSource> source, std::string name, const ReadOptions& options,
                int64_t rows_to_skip);
  TablePipeline(const TablePipeline&) = delete;
  TablePipeline& operator=(const TablePipeline&) = delete;
  ~TablePipeline();

  // Gives up the last block and returns the next, whose lines are its rows; or null at the end.
  DecodedBlock* advance();

 private:
  struct Load {
    TableSource::Piece piece;  // Empty once a thread has taken it.
    std::deque<std::shared_ptr<const BoundChunk>> chunks;
    bool is_done = false;
    std::exception_ptr failure;
  };

  struct Slice {
    std::shared_ptr<const BoundChunk> chunk;
    int64_t begin = 0;
    DecodedBlock decoded;
    std::string text;
    bool is_done = false;
    std::exception_ptr failure;
  };

  [[nodiscard]] size_t most_slices() const { return options_.threads * 4 + 4; }
  [[nodiscard]] size_t slices_ahead();
  void list_pieces();
  void work();
  // These return false if there was nothing to do.
  bool decode_slice(TableDecoder& decoder);
  bool load_piece();
  Slice* claim_slice();

  std::shared_ptr<TableSource> source_;
  std::string name_;
  const ReadOptions& options_;
  std::vector<bool> fields_present_;
  std::vector<std::string> field_names_;

  TableDecoder decoder_;  // These four belong to the caller's thread.
  std::unique_ptr<Slice> current_;
  size_t delivered_ = 0;
  bool has_listed_all_ = false;

  std::mutex mutex_;
  std::deque<std::unique_ptr<Load>> loads_;
  int64_t next_row_;  // Counted from the first chunk of the first load.
  std::deque<std::unique_ptr<Slice>> in_order_;
  std::vector<std::unique_ptr<Slice>> spare_;
  std::atomic<bool> is_over_ = false;
  Doorbell changed_;
  std::vector<std::jthread> workers_;
};

}  // namespace wmark
