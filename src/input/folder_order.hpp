#pragma once

#include <string>
#include <vector>

namespace wmark {

// Sorts the names in one folder into the order in which their events are likely to have arrived.
// Numbers count by their value, so month=9 comes before month=10, and a rotated log comes before
// the one that followed it.
void sort_by_arrival(std::vector<std::string>& names);

}  // namespace wmark
