#pragma once

#include <memory>

#include "input/tables/table_source.hpp"

namespace wmark {

// Parquet's INT96 times are instants in UTC, but Arrow gives them no zone. This returns a source in
// which they have one.
[[nodiscard]] std::unique_ptr<TableSource> with_int96_in_utc(std::unique_ptr<TableSource> source);

}  // namespace wmark
