#pragma once

#include <string>
#include <utility>
#include <vector>

#include "input/input_source.hpp"

namespace wmark {

// What one source names.
struct Listing {
  enum class Kind { absent, file, folder, stream };

  Kind kind = Kind::absent;
  std::vector<std::string> files;                                // In order.
  std::vector<std::pair<std::string, std::string>> passed_over;  // Each with the reason.
};

// A folder gives all files below it, as `sort_by_arrival` orders them. It passes over names that
// begin with a dot or an underscore, such as _SUCCESS, and partial downloads, and leaves out the
// command's own `outputs`. Throws if the source itself is one of those, or a Delta, Iceberg or Hudi
// table.
[[nodiscard]] Listing list_source(const std::string& source,
                                  const std::vector<std::string>& outputs);

// The sources, with each folder replaced by its files. Throws if a location does not exist.
[[nodiscard]] std::vector<InputSource> expand_sources(const std::vector<InputSource>& sources,
                                                      const std::vector<std::string>& outputs);

}  // namespace wmark
