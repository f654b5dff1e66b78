#pragma once

#include <string>

#include "report/report.hpp"

namespace wmark {

// The JSON from which the page's script draws. Every list and text in it has a bounded length.
// Amounts are strings, since JavaScript's numbers would round them.
[[nodiscard]] std::string page_data(const Report& report);

}  // namespace wmark
