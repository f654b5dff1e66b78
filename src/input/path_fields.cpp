#include "input/path_fields.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "input/projection.hpp"

namespace wmark {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return decoded;
}

}  // namespace

std::vector<PathField> path_fields(std::string_view path) {
  std::vector<PathField> fields;
  // In `cd day=1; wm run . ../day=2`, the dot stands for a name too.
  std::error_code lost;
  const std::string whole = path.starts_with('.')
                                ? std::filesystem::absolute(path, lost).lexically_normal().native()
                                : "";
  if (!whole.empty()) path = whole;
  if (!path.contains('=')) return fields;
  for (size_t end = 0; (end = path.find('/')) != std::string_view::npos;
       path.remove_prefix(end + 1)) {
    const std::string_view folder = path.substr(0, end);
    const size_t sign = folder.find('=');
    if (sign == 0 || sign == std::string_view::npos) continue;
    PathField field{percent_decoded(folder.substr(0, sign)),
                    percent_decoded(folder.substr(sign + 1))};
    if (field.value == "__HIVE_DEFAULT_PARTITION__") field.value.reset();
    std::erase_if(fields, [&](const PathField& outer) { return outer.name == field.name; });
    fields.push_back(std::move(field));
  }
  return fields;
}

std::optional<PathField> path_field(std::string_view path, std::string_view name) {
  if (name.starts_with(kOuterPrefix)) name.remove_prefix(kOuterPrefix.size());
  std::optional<PathField> loose;
  for (PathField& field : path_fields(path)) {
    if (field.name == name) return field;
    if (loose_name(field.name) == loose_name(name)) loose = std::move(field);
  }
  return loose;
}

}  // namespace wmark
