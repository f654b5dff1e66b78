#include "plan/job_shape.hpp"
#include "core/sides.hpp"

namespace wmark {

std::vector<std::string> JobShape::value_names() const {
  std::vector<std::string> names{"events", "amount"};
  for (const Aggregate& aggregate : aggregates) names.push_back(aggregate.name());
  return names;
}

void JobShape::make_join(JoinShape shape) {
  by = shape.on;
  for (size_t side = 0; side < kSideNames.size(); ++side) {
    const std::string prefix = std::string(kSideNames[side]) + "_";
    by.push_back(prefix + "id");
    for (const std::string& field : shape.carried[side]) by.push_back(prefix + field);
  }
  by.emplace_back("pair");
  aggregates = {{Aggregate::Kind::sum, "", "right_amount"},
                {Aggregate::Kind::max, "", "left_time"},
                {Aggregate::Kind::max, "", "right_time"}};
  join = std::move(shape);
}

}  // namespace wmark
