#pragma once

#include <memory>

#include "input/formats/json_splitter.hpp"
#include "input/options.hpp"

namespace wmark {

inline constexpr const char* kNoObjectInArray = "an element of the array is not a JSON object";

// Splits JSON Lines into events: the objects, or under --unnest the elements of an array in each.
[[nodiscard]] std::unique_ptr<Splitter> make_event_splitter(const ReadOptions& options,
                                                            ObjectsOnLine objects);

}  // namespace wmark
