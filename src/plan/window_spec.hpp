#pragma once

#include <optional>

#include "core/zone.hpp"

namespace wmark {

struct WindowSpec {
  Duration size = 0;
  Duration slide = 0;  // Above zero for hopping windows.
  Duration step = 0;   // Above zero for cumulative windows.
  Duration offset = 0;
  std::optional<Zone> zone;
};

}  // namespace wmark
