#include "audit/model.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

// Streams start just short of zero or of a power of ten, where window starts gain a digit.
std::vector<ModelEvent> random_stream(Random& random, int64_t size, int64_t grain) {
  std::vector<ModelEvent> events(random.pick<size_t>({0, 1, 2, 20, 20, 100, 100, 1000}));
  const int64_t pace = random.pick({size / 10 + grain, size, size * 5});
  int64_t clock = random.pick<int64_t>({0, 0, -1'000'000, 1'000'000, 1'000'000'000'000});
  clock -= pace * std::ssize(events) / 4;
  for (ModelEvent& event : events) {
    clock += random.between(0, pace);
    const int64_t lag = random.between(-grain, size * random.pick({0, 1, 1, 3, 50}));
    event = {(clock - lag) / grain * grain, clock / grain * grain,
             random.between(-1000, 100'000) * grain};
  }
  return events;
}

std::string as_text(const std::vector<ModelEvent>& events, std::string_view format) {
  std::string text = format == "csv" ? "event_time,ingest_time,amount\n" : "";
  const char* pattern =
      format == "csv" ? "{},{},{}" : R"({{"event_time":{},"ingest_time":{},"amount":{}}})";
  for (const ModelEvent& event : events) {
    if (format == "json" && !text.empty()) text += ',';
    text += fmt::format(fmt::runtime(pattern), thousandths(event.time), thousandths(event.ingest),
                        thousandths(event.amount)) +
            '\n';
  }
  return format == "json" ? '[' + text + ']' : text;
}

TEST(Model, AgreesWithAllSixCommands) {
  TempFolder folder;
  int with_only_late_windows = 0;
  for (int seed = 0; seed < scaled(300); ++seed) {
    Random random(seed);
    const int64_t grain = random.pick({1, 1000});
    const int64_t size = grain * random.pick({1, 7, 10, 60, 250, 3600});
    const int64_t lateness = grain * random.between(0, size / grain * random.pick({0, 1, 4}));
    const auto events = random_stream(random, size, grain);
    const std::string format = random.pick({"jsonl", "jsonl", "csv", "json"});
    const std::string path = folder.write("events." + format, as_text(events, format));
    for (const auto& [command, expected] : model_outputs(events, size, lateness)) {
      const std::string line =
          fmt::format("{} --size {} --lateness={}ms --threads {} --block-bytes {}", command,
                      thousandths(size), lateness, random.pick({1, 2, 3, 8}),
                      random.pick({events.size() > 100 ? 999 : 1, 64, 500, 4096, 131'072}));
      ASSERT_EQ(wm_ok(line, {path}), expected) << "seed " << seed << ": " << line;
      with_only_late_windows += expected.contains(R"({"events":0,)") ? 1 : 0;
    }
  }
  EXPECT_GT(with_only_late_windows, 0);
}

TEST(Model, OrderByIsAStableSort) {
  TempFolder folder;
  for (int seed = 0; seed < scaled(60); ++seed) {
    Random random(seed);
    auto events = random_stream(random, 5000, 1000);
    std::ranges::stable_sort(events, {}, &ModelEvent::amount);
    const std::string path = folder.write("events.csv", as_text(events, "csv"));
    std::ranges::stable_sort(events, {}, &ModelEvent::ingest);
    for (const auto& [command, expected] : model_outputs(events, 5000, 1000)) {
      const Outcome outcome =
          wm(command + " --size 5 --lateness 1 --order-by ingest_time --block-bytes 300", {path});
      ASSERT_EQ(outcome.out, expected) << "seed " << seed;
      ASSERT_EQ(outcome.err, "");
    }
  }
}

}  // namespace
}  // namespace wmark::test
