#include <gtest/gtest.h>
#include <simdjson.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "core/checksum.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

struct Sample {
  std::vector<int64_t> times, ingests, lags;
  std::set<std::string> ids, keys;
  std::map<std::string, std::vector<int64_t>> lags_of_region;
};

Sample generate(const std::string& flags) {
  Sample sample;
  simdjson::dom::parser parser;
  std::istringstream lines(wm_ok("gen " + flags));
  for (std::string line; std::getline(lines, line);) {
    const simdjson::dom::object event = parser.parse(line);
    sample.times.push_back(event["event_time"].get_int64());
    sample.ingests.push_back(event["ingest_time"].get_int64());
    sample.lags.push_back(sample.ingests.back() - sample.times.back());
    sample.ids.emplace(event["id"].get_string().value());
    sample.keys.emplace(event["key"].get_string().value());
    sample.lags_of_region[event["region"].get_c_str().value()].push_back(sample.lags.back());
  }
  return sample;
}

int64_t median(std::vector<int64_t> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

TEST(Gen, KeepsItsPromises) {
  const Sample sample = generate("");
  ASSERT_GE(sample.times.size(), 60U);
  EXPECT_EQ(sample.ids.size(), sample.times.size());
  EXPECT_GE(sample.keys.size(), 3U);
  EXPECT_TRUE(std::ranges::is_sorted(sample.ingests));
  EXPECT_GE(std::ranges::max(sample.times) - std::ranges::min(sample.times), 1200);
  EXPECT_GE(std::ranges::min(sample.lags), 0);
  EXPECT_GE(std::ranges::max(sample.lags), 1200);
  EXPECT_GE(std::ranges::count_if(sample.lags, [](int64_t lag) { return lag >= 120; }), 5);
  EXPECT_LT(median(sample.lags), 10);
  EXPECT_GT(median(sample.lags_of_region.at("south")), 10 * median(sample.lags));
}

TEST(Gen, FollowsItsFlags) {
  const Sample sample = generate("--events 300 --keys 7 --span 10m");
  ASSERT_EQ(sample.times.size(), 300U);
  EXPECT_EQ(sample.keys.size(), 7U);
  EXPECT_EQ(sample.ingests.back() - sample.ingests.front(), 598);
  EXPECT_EQ(wm_ok("gen --events 0"), "");
  EXPECT_NE(wm_ok("gen --seed 2"), wm_ok("gen"));
}

TEST(Gen, WritesTheSameBytesEverywhere) {
  const TempFolder folder;
  EXPECT_EQ(wm_ok("gen -o", {folder.path("sample")}), "");
  EXPECT_EQ(checksum(folder.read("sample"), 0), 4051324040350375713U);
}

}  // namespace
}  // namespace wmark::test
