#pragma once

#include <string_view>

#include "plan/names.hpp"

namespace wmark {

// What a late event does to a sealed window.
enum class Policy { update, drop, side };

inline constexpr Names<Policy, 3> kPolicyNames{
    {{"update", Policy::update}, {"drop", Policy::drop}, {"side", Policy::side}}};

[[nodiscard]] constexpr std::string_view name_of(Policy policy) {
  return kPolicyNames[static_cast<size_t>(policy)].first;
}

}  // namespace wmark
