#pragma once

#include <memory>
#include <vector>

#include "input/tables/table_source.hpp"

namespace wmark {

// A table that the calling program hands over. Like a pipe, it can be read only once, unless it is
// first kept with `replay`.
class MemoryTable {
 public:
  explicit MemoryTable(std::unique_ptr<TableSource> rows) : rows_(std::move(rows)) {}

  // For a single pass, which holds only a few record batches at a time.
  [[nodiscard]] std::shared_ptr<TableSource> stream() { return kept_ ? replay() : rows_; }
  // Starts a pass from the first row. The first call reads the whole table into memory.
  [[nodiscard]] std::shared_ptr<TableSource> replay();

 private:
  std::shared_ptr<TableSource> rows_;
  std::shared_ptr<const std::vector<TableChunk>> kept_;
};

}  // namespace wmark
