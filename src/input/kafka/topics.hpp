#pragma once

#include <memory>

#include "input/feed.hpp"
#include "input/input.hpp"

namespace wmark {

// Gives `merge` a cursor for each partition of the sources, which are all kafka:// addresses. The
// options must have a history. The feed must be destroyed before the merge, whose cursors it ends.
[[nodiscard]] std::unique_ptr<Feed> make_topic_feed(const InputOptions& options, Survey& survey,
                                                    Merge& merge, const Notify& notify);

}  // namespace wmark
