#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// What the six commands should print, worked out the slow and obvious way.
namespace wmark::test {

// Times, durations and amounts are all in thousandths.
struct ModelEvent {
  int64_t time = 0;
  int64_t ingest = 0;
  int64_t amount = 0;
};

[[nodiscard]] std::string thousandths(int64_t value);

// The output of each command, by the words that run it.
[[nodiscard]] std::map<std::string, std::string> model_outputs(
    const std::vector<ModelEvent>& events, int64_t size, int64_t lateness);

}  // namespace wmark::test
