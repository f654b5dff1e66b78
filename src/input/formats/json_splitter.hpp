#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "input/formats/format.hpp"

namespace wmark {

// Splits text that holds one JSON object a line.
[[nodiscard]] std::unique_ptr<Splitter> make_json_splitter(const std::vector<Field>& fields);

}  // namespace wmark
