#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;

TEST(RealData, PhonesGiveThePublishedFigures) {
  SKIP_WITHOUT_SHARED("data/umts-d1.csv");
  const std::string csv = " --event-time S.Client.Detection.Time --amount S.Http.Content.Length";
  std::vector<std::string> books;
  for (const auto& [file, flags] : std::vector<std::pair<std::string, std::string>>{
           {"jsonl", " --event-time detected_ms --ingest-time received --amount bytes"},
           {"csv", csv + " --ingest-time S.Message.received.time.ms"}}) {
    const std::string path = shared_path("data/umts-d1." + file);
    EXPECT_EQ(wm_ok("skew" + flags, {path}),
              R"({"events":9600,"out_of_order":1544,"min_lag":0.022,"max_lag":4.673,)"
              R"("p50_lag":0.107,"p95_lag":0.264})"
              "\n");
    EXPECT_THAT(wm_ok("late --size 1 --lateness 0.1" + flags, {path}), HasSubstr(R"("late":26,)"));
    books.push_back(wm_ok("close --size 1 --lateness 0.1" + flags, {path}));
  }
  EXPECT_EQ(books[0], books[1]);
}

TEST(RealData, EarthquakesGiveTheKnownFigures) {
  SKIP_WITHOUT_SHARED("data/earthquakes.csv");
  const auto run = [](const std::string& line) {
    return wm_ok(line + " --event-time time --ingest-time updated --amount mag --order-by updated",
                 {shared_path("data/earthquakes.csv")});
  };
  EXPECT_THAT(run("skew"), HasSubstr(R"({"events":11214,"out_of_order":8817,)"));
  EXPECT_THAT(run("windows --size 100000d"), HasSubstr(R"({"events":11214,"amount":17124.95})"));
  EXPECT_THAT(run("late --size 1d --lateness 1h"), HasSubstr(R"("late":5315,)"));
}

}  // namespace
}  // namespace wmark::test
