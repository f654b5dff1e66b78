#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace wmark {

// The names of an enum's values, in options, messages and stored plans.
template <typename Enum, size_t Count>
using Names = std::array<std::pair<std::string_view, Enum>, Count>;

template <typename Enum, size_t Count>
[[nodiscard]] std::string name_in(const Names<Enum, Count>& names, Enum wanted) {
  for (const auto& [name, value] : names) {
    if (value == wanted) return std::string(name);
  }
  return "";
}

template <typename Enum, size_t Count>
[[nodiscard]] std::optional<Enum> value_in(const Names<Enum, Count>& names,
                                           std::string_view wanted) {
  for (const auto& [name, value] : names) {
    if (name == wanted) return value;
  }
  return std::nullopt;
}

}  // namespace wmark
