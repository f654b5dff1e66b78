#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "output/row_columns.hpp"

// All of this is inline, since Arrow's encoder is in a module that links nothing else of wmark.
namespace wmark {

class EncodingFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Turns columns into a Parquet file. Each call returns the file's next bytes, so an encoder that is
// dropped early cannot add the footer that would make the file look whole.
class ParquetEncoder {
 public:
  ParquetEncoder() = default;
  ParquetEncoder(const ParquetEncoder&) = delete;
  ParquetEncoder& operator=(const ParquetEncoder&) = delete;
  virtual ~ParquetEncoder() = default;

  // Adds a row group, unless there are no rows. It may move the buffers out of the columns.
  [[nodiscard]] virtual std::string encode(std::span<RowColumn> columns) = 0;
  // Comes after at least one `encode`, which gives the schema.
  [[nodiscard]] virtual std::string finish() = 0;
};

using ParquetEncoderMaker = std::unique_ptr<ParquetEncoder> (*)();

}  // namespace wmark
