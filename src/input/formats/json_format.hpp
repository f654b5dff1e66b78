#pragma once

#include <memory>

#include "input/formats/format.hpp"
#include "input/options.hpp"

namespace wmark {

[[nodiscard]] std::unique_ptr<Format> json_lines_format(const ReadOptions& options);
// For text that has been through `as_json_lines`.
[[nodiscard]] std::unique_ptr<Format> json_values_format(const ReadOptions& options);

}  // namespace wmark
