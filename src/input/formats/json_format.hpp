#pragma once

#include <memory>
#include <vector>

#include "input/formats/format.hpp"

namespace wmark {

[[nodiscard]] std::unique_ptr<Format> json_lines_format(std::vector<Field> fields);
[[nodiscard]] std::unique_ptr<Format> json_array_format(std::vector<Field> fields);

}  // namespace wmark
