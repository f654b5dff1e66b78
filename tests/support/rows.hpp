#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wmark::test {

[[nodiscard]] std::vector<std::string> split_lines(std::string_view text);

// The JSON text at a dotted path of the first object in `json`, or "" if there is none. Each name
// is the first of its spelling after the one before, which is enough for what wm prints.
[[nodiscard]] std::string json_at(std::string_view json, std::string_view path);

// Events from "3,5 12,1@20 b:14,2": an optional partition p, the time, the amount and the ingest
// time.
[[nodiscard]] std::string events_from(std::string_view shorthand);

// Each of wm's JSON rows as "seal [0,10) 5", with its amount.
[[nodiscard]] std::vector<std::string> briefly(std::string_view rows);

// What a consumer that upserts the rows ends with: the values, by window and group.
[[nodiscard]] std::map<std::string, std::string> upserted(std::string_view rows);

}  // namespace wmark::test
