#pragma once

#include <memory>
#include <string>

#include "input/bytes/byte_source.hpp"
#include "input/formats/format.hpp"
#include "input/options.hpp"

namespace wmark {

struct SourceTraits {
  std::string name;
  bool is_live = false;     // Reading may wait, so read no more than is needed.
  bool is_growing = false;  // A last line with no line break may be unfinished.
};

// Finds the header, which is the first row that names the event time, and from it the separator.
// Leaves `bytes` at the first record.
[[nodiscard]] std::unique_ptr<Format> csv_format(PeekedBytes& bytes, const SourceTraits& source,
                                                 const ReadOptions& options);

}  // namespace wmark
