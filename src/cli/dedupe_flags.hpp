#pragma once

#include "cli/command.hpp"
#include "engine/deduplicator.hpp"
#include "input/projection.hpp"

namespace wmark {

[[nodiscard]] FlagGroup dedupe_flags();
// As JobShape holds them.
[[nodiscard]] std::string read_dedupe_fields(const Arguments& arguments);
[[nodiscard]] std::optional<DedupeSpec> read_dedupe_flags(const Arguments& arguments,
                                                          Projection& projection);
[[nodiscard]] size_t read_memory_flag(const Arguments& arguments);

}  // namespace wmark
