#pragma once

#include <optional>
#include <string>

#include "core/batch.hpp"
#include "core/text.hpp"
#include "output/output.hpp"

namespace wmark {

// Copies records as they were read, under their CSV header, so that the file is valid input again.
class RecordFile {
 public:
  explicit RecordFile(Output& out) : out_(out), has_header_(out.stamp().size > 0) {}

  void copy(const Batch& batch, const Record& record) {
    const std::string_view header = trim_end(batch.header);
    const bool header_changed = header_ ? *header_ != header : !has_header_;
    if (header_changed && !header.empty()) write_line(batch.header);
    if (header_ != header) header_ = header;
    write_line(batch.text_of(record));
  }

 private:
  void write_line(std::string_view line) {
    out_.write(line);
    out_.write('\n');
  }

  Output& out_;
  bool has_header_;  // From an earlier run.
  std::optional<std::string> header_;
};

}  // namespace wmark
