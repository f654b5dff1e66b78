#include "ledger/queries/group_filter.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/key.hpp"
#include "core/text.hpp"
#include "input/projection.hpp"

namespace wmark {

GroupFilter::GroupFilter(const std::vector<std::string>& conditions,
                         const std::vector<std::string>& by) {
  for (const std::string& condition : conditions) {
    const auto field = std::ranges::find_if(
        by, [&](const std::string& name) { return condition.starts_with(name + "="); });
    if (field == by.end()) {
      throw Error(ErrorKind::usage, "--where " + in_quotes(condition) +
                                        " is not FIELD=VALUE for a field that the job groups by; " +
                                        list_fields(by));
    }
    wanted_.resize(by.size());
    wanted_[static_cast<size_t>(field - by.begin())].push_back(condition.substr(field->size() + 1));
  }
}

bool GroupFilter::passes(std::string_view group) const {
  bool passes = true;
  for_each_key_part(group, wanted_.size(), [&](size_t field, std::optional<std::string_view> part) {
    const auto& values = wanted_[field];
    passes &= values.empty() || std::ranges::find(values, part.value_or("null")) != values.end();
  });
  return passes;
}

}  // namespace wmark
