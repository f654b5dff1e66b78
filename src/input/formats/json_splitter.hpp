#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "input/formats/format.hpp"

namespace wmark {

// A file may have objects back to back. A message may not, since its offset could not tell them
// apart.
enum class ObjectsOnLine { one, any };

// Splits text in which no JSON object spans lines.
[[nodiscard]] std::unique_ptr<Splitter> make_json_splitter(
    const std::vector<Field>& fields, ObjectsOnLine objects = ObjectsOnLine::one);

}  // namespace wmark
