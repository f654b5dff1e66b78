#include "input/lake_tables.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "input/folder_order.hpp"

namespace wmark {
namespace {

// Python reads a JSON string as the same text.
std::string python_string(const std::filesystem::path& path) {
  std::string quoted;
  append_json_string(quoted, path.native());
  return quoted;
}

// The name of an Iceberg table's newest metadata file; or "".
std::string newest_metadata(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    std::string name = entry.path().filename();
    if (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz"))
      names.push_back(std::move(name));
  }
  sort_by_arrival(names);
  return names.empty() ? "" : names.back();
}

}  // namespace

void refuse_lake_table(const std::filesystem::path& folder) {
  const auto refuse = [&](const char* kind, const std::string& table) {
    throw Error(
        ErrorKind::bad_data,
        fmt::format("{} is {} table, whose folder keeps files that its log has removed; pass "
                    "the table itself from Python: wmark.run({}, size=..., lateness=...)",
                    printable(folder.native()), kind, table));
  };
  std::error_code absent;
  if (std::filesystem::is_directory(folder / "_delta_log", absent))
    refuse("a Delta", fmt::format("polars.scan_delta({})", python_string(folder)));
  if (std::filesystem::is_directory(folder / ".hoodie", absent)) {
    refuse("a Hudi",
           fmt::format("pyarrow.Table.from_batches(hudi.HudiTableBuilder.from_base_uri({})"
                       ".build().read())",
                       python_string(std::filesystem::absolute(folder))));
  }
  if (const std::string name = newest_metadata(folder / "metadata"); !name.empty())
    refuse("an Iceberg",
           fmt::format("polars.scan_iceberg({})", python_string(folder / "metadata" / name)));
}

void refuse_part_of_lake_table(const std::filesystem::path& folder) {
  std::error_code absent;
  for (auto part = std::filesystem::canonical(folder, absent); part.has_relative_path();) {
    part = part.parent_path();
    refuse_lake_table(part);
  }
}

}  // namespace wmark
