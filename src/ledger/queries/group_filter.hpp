#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wmark {

// Selects groups by conditions such as region=south. Conditions on the same field are ORed.
class GroupFilter {
 public:
  GroupFilter() = default;
  // Throws a usage error for a field that is not among `by`.
  GroupFilter(const std::vector<std::string>& conditions, const std::vector<std::string>& by);

  [[nodiscard]] bool passes_all() const { return wanted_.empty(); }
  [[nodiscard]] bool passes(std::string_view group) const;

 private:
  std::vector<std::vector<std::string>> wanted_;  // For each field; empty if any value will do.
};

}  // namespace wmark
