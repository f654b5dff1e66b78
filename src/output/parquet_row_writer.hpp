#pragma once

#include "output/parquet_encoder.hpp"
#include "output/row_writer.hpp"

namespace wmark {

// Holds one row group at a time. The file cannot be read until `finish`.
[[nodiscard]] std::unique_ptr<RowWriter> make_parquet_row_writer(Output& out, const JobShape& shape,
                                                                 const RowWriterOptions& options);

// For a host that has an Arrow of its own. It comes before any writing.
void set_parquet_encoder_maker(ParquetEncoderMaker maker);

}  // namespace wmark
