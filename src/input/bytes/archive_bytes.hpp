#pragma once

#include <memory>

#include "input/bytes/byte_source.hpp"

namespace wmark {

struct PlainBytes {
  std::unique_ptr<PeekedBytes> bytes;
  bool was_compressed = false;
};

// Undoes gzip or zstd, known by their first bytes, through any number of members or frames. An
// archive that is cut short or damaged throws an InputFault when it is read.
[[nodiscard]] PlainBytes decompress(std::unique_ptr<ByteSource> source);

}  // namespace wmark
