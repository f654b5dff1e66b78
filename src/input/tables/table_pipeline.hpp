#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/ordered_pipeline.hpp"
#include "input/decoded_block.hpp"
#include "input/decoding.hpp"
#include "input/tables/table_decoder.hpp"

namespace wmark {

// Reads a table through two pipelines. The first loads its parts, such as Parquet's row groups. The
// second cuts those into blocks of rows that fit the cache, and decodes them. Only the consumer's
// thread asks the source for parts, since the source may belong to a Python program.
class TablePipeline {
 public:
  TablePipeline(std::shared_ptr<TableSource> source, std::string name, const ReadOptions& options,
                WorkerPool& pool, int64_t rows_to_skip);

  // Gives up the last block and returns the next, whose lines are its rows; or null at the end.
  DecodedBlock* advance();

 private:
  struct LoadedPart {
    TableSource::Part load;
    std::deque<std::shared_ptr<const BoundChunk>> chunks;
  };

  struct RowBlock {
    std::shared_ptr<const BoundChunk> chunk;
    int64_t begin = 0;
    DecodedBlock decoded;
    std::string text;
  };

  ReadResult list_part(LoadedPart& part);
  void load_part(LoadedPart& part, size_t thread) const;
  ReadResult cut_block(RowBlock& block);
  void decode_block(RowBlock& block, size_t thread);

  std::shared_ptr<TableSource> source_;
  std::string name_;
  const ReadOptions& options_;
  std::vector<bool> fields_present_;
  std::vector<std::string> field_names_;
  int64_t next_row_;  // Counted from the first chunk that is left of the current part.
  PerThread<TableDecoder> decoders_;
  OrderedPipeline<LoadedPart> parts_;
  OrderedPipeline<RowBlock> blocks_;
};

}  // namespace wmark
