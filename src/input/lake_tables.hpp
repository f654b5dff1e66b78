#pragma once

#include <filesystem>

// A Delta, Iceberg or Hudi table keeps the files that its log has removed, so its folder holds more
// rows than the table does.
namespace wmark {

// Throws if the folder is such a table.
void refuse_lake_table(const std::filesystem::path& folder);

// Throws if it lies within one.
void refuse_part_of_lake_table(const std::filesystem::path& folder);

}  // namespace wmark
