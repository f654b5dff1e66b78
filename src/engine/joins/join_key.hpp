#pragma once

#include <string>

#include "core/key.hpp"

namespace wmark {

// Returns the key with the zero fraction of each whole number dropped, since an export may write
// 101 as 101.0. Other values stay as they are. The result may point into `room`.
[[nodiscard]] Key without_zero_fractions(const Key& key, std::string& room);

// The same, and quick for the many keys that have no point.
[[nodiscard]] inline Key normal_join_key(const Key& key, std::string& room) {
  return key.may_have('.') ? without_zero_fractions(key, room) : key;
}

}  // namespace wmark
