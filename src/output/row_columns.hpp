#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/large_memory.hpp"
#include "output/row_writer.hpp"

namespace wmark {

// One column of rows, in the buffers that Arrow has for its type.
struct RowColumn {
  enum class Type { text, time, integer, decimal };  // large_string, us, int64, decimal128(38, 12)

  std::string name;
  Type type = Type::text;
  int64_t length = 0;
  LargeVector<char> validity;
  LargeVector<char> values;  // For text, where each value ends, after a first zero.
  LargeVector<char> text;
};

// Gathers the rows that a command would have printed. The columns are those of its CSV.
class RowColumns {
 public:
  // This object must outlive the writing, through either of these.
  [[nodiscard]] std::unique_ptr<RowWriter> make_writer(const JobShape& shape,
                                                       const RowWriterOptions& options);
  void divert(Output& out);

  [[nodiscard]] size_t count() const { return columns_.size(); }
  // The rows since the last call. There are no columns if the command has no rows to give.
  [[nodiscard]] std::vector<RowColumn> take();

 private:
  std::vector<RowColumn> columns_;
};

}  // namespace wmark
