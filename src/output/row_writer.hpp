#pragma once

#include <memory>

#include "engine/row.hpp"
#include "engine/row_buffer.hpp"
#include "output/output.hpp"
#include "output/style.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

struct RowWriterOptions {
  Style style;
  bool shows_publication = false;  // The sequence number and `published_at`.
  bool continues = false;          // The output already has its headings.
};

// Writes rows as JSON Lines, CSV, a table or Parquet.
class RowWriter {
 public:
  RowWriter() = default;
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  virtual ~RowWriter() = default;

  virtual void write(const Row& row) = 0;
  virtual void write_all(const RowBuffer& rows) {
    rows.for_each([&](const Row& row) { write(row); });
  }
  // Hands everything so far to the output, without flushing that.
  virtual void flush() {}
  // The same, once all rows have come. Parquet holds rows back until then, and gets its footer.
  virtual void finish() { flush(); }
};

[[nodiscard]] std::unique_ptr<RowWriter> make_row_writer(Output& out, const JobShape& shape,
                                                         const RowWriterOptions& options);

}  // namespace wmark
