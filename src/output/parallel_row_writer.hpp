#pragma once

#include <memory>

#include "output/row_writer.hpp"

namespace wmark {

// Like make_row_writer, but JSON and CSV are formatted on up to `threads` threads, counting the
// caller's, which writes the text in order. Other formats are written by the caller alone.
[[nodiscard]] std::unique_ptr<RowWriter> make_parallel_row_writer(Output& out,
                                                                  const JobShape& shape,
                                                                  const RowWriterOptions& options,
                                                                  size_t threads);

}  // namespace wmark
