#pragma once

#include <string>

#include "engine/engine.hpp"

namespace wmark {

// Says what keeps the watermark from going further.
[[nodiscard]] std::string explain_watermark(Engine& engine);
[[nodiscard]] std::string explain_future(int64_t events_in_a_row);
// Says why the open state is large.
[[nodiscard]] std::string explain_memory(Engine& engine);
[[nodiscard]] std::string explain_partition_memory(const WatermarkTracker& tracker);

}  // namespace wmark
