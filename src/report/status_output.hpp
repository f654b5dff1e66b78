#pragma once

#include "output/output.hpp"
#include "output/style.hpp"
#include "report/health.hpp"

namespace wmark {

// What `wm status` prints.
void write_status(const Status& status, const Health& health, const Style& style, Output& out);

}  // namespace wmark
