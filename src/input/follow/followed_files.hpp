#pragma once

#include <memory>

#include "input/feed.hpp"
#include "input/input.hpp"

namespace wmark {

// Gives `merge` a cursor for each regular file that the sources name, now or later. The options
// must have a history, by which a copy of what has been read is known.
[[nodiscard]] std::unique_ptr<Feed> make_file_feed(const InputOptions& options,
                                                   const CursorContext& context, Merge& merge);

}  // namespace wmark
