#pragma once

#include <string_view>

#include "core/error.hpp"
#include "core/time.hpp"

namespace wmark {

// Reads a time that is a JSON object: MongoDB's {"$date": ...}, or whole seconds and nanoseconds as
// Protobuf, Firestore and Java write them.
[[nodiscard]] Parsed<Time> parse_time_object(std::string_view json);

}  // namespace wmark
