#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/sides.hpp"
#include "core/time.hpp"

namespace wmark {

// An interval join. A batch for it has the join key as its first key, and as its second the
// event's id followed by the fields that its side carries.
//
// Its rows have the form of any job's, so that a ledger can hold and explain them. The window is
// the minute of the left event. The group is the key, each side's id and carried fields, and the
// two events' places in their inputs, which tell equal pairs apart.
struct JoinShape {
  // After `events` and `amount`, which is the left event's.
  enum Value : size_t { right_amount = 2, left_time, right_time, value_count };

  std::vector<std::string> on;
  Duration least = 0;  // Of the right time minus the left. Both ends are included.
  Duration most = 0;
  bool is_outer = false;
  std::array<std::vector<std::string>, 2> carried;

  // Where the side's id is among the group's fields.
  [[nodiscard]] size_t first_field_of(size_t side) const {
    return on.size() + (side == 0 ? 0 : 1 + carried[0].size());
  }
};

}  // namespace wmark
