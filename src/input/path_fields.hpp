#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wmark {

// What a folder named day=1 says of the records below it, as Hive and Spark write them.
struct PathField {
  std::string name;
  std::optional<std::string> value;  // Nothing for a null.

  friend bool operator==(const PathField&, const PathField&) = default;
};

// Outermost first, each name once.
[[nodiscard]] std::vector<PathField> path_fields(std::string_view path);

// The one that a field's name matches, if any.
[[nodiscard]] std::optional<PathField> path_field(std::string_view path, std::string_view name);

}  // namespace wmark
