#pragma once

#include <memory>

#include "input/feed.hpp"
#include "input/input.hpp"

namespace wmark {

// Gives `merge` a cursor whenever a regular file that the sources name, now or later, has something
// new.
[[nodiscard]] std::unique_ptr<Feed> make_file_feed(const InputOptions& options,
                                                   const CursorContext& context, Intake& intake,
                                                   Merge& merge);

}  // namespace wmark
