#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "audit/overdue_log.hpp"
#include "report/json.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

// Times are in milliseconds.
struct RandomEvent {
  int64_t time = 0;
  int64_t ingest = 0;
  int64_t amount = 0;
  int64_t part = 0;
};

std::vector<RandomEvent> random_events(Random& random, int64_t unit) {
  std::vector<RandomEvent> events;
  int64_t now = random.between(-100, 100) * 1000;
  for (int64_t left = random.between(1, 120); left > 0; --left) {
    now += random.between(0, 4000 / unit) * unit;
    const int64_t most_lag = random.one_in(4) ? 90'000 : 4000;
    const int64_t lag = random.one_in(40) ? -400'000 : random.between(0, most_lag / unit) * unit;
    events.push_back({now - lag, now, random.between(-50, 500), random.between(0, 2)});
  }
  return events;
}

std::string as_csv(const std::vector<RandomEvent>& events) {
  std::string text = "event_time,ingest_time,amount,part\n";
  for (const auto& [time, ingest, amount, part] : events) {
    text += fmt::format("{},{},{},p{}\n", time, ingest, amount, part);
  }
  return text;
}

TEST(Curve, EqualsLateAtEveryPointAndTheAdviceIsTheLeast) {
  TempFolder folder;
  for (int seed = 0; seed < scaled(60); ++seed) {
    Random random(seed);
    const auto events = random_events(random, random.pick<int64_t>({1, 1000}));
    const bool has_fractions =
        std::ranges::any_of(events, [](const auto& event) { return event.time % 1000 != 0; });
    const std::string path = folder.write("events.csv", as_csv(events));
    const std::string flags =
        fmt::format(" --time-unit ms --size {} --max-future {}{}",
                    random.pick({"1", "2.5", "10", "60"}), random.pick({"5m", "off"}),
                    random.pick({"", " --offset 3", " --tz Asia/Kathmandu", " --partition-by part",
                                 " --partition-by part --partitions p0,p1,p2 --idle-timeout 6"}));
    const int64_t target = random.pick({50, 90, 99, 100});
    SCOPED_TRACE(fmt::format("seed {}:{}", seed, flags));
    const Json tuned(wm_ok(fmt::format("tune --target {}%{}", target, flags), {path}));
    const auto audit = [&](std::string_view command, int64_t lateness) {
      return wm_ok(fmt::format("{} --lateness {}ms{}", command, lateness, flags), {path});
    };
    const auto late_at = [&](int64_t lateness) {
      return Json(audit("late", lateness)).count("/late");
    };
    const int64_t unit = has_fractions ? 1 : 1000;

    int64_t late_before = 0;
    for (size_t index = 0; index < tuned.size("/curve"); ++index) {
      const std::string point = fmt::format("/curve/{}/", index);
      const int64_t lateness = tuned.thousandths(point + "lateness");
      ASSERT_EQ(tuned.count(point + "late"), late_at(lateness));
      ASSERT_EQ(tuned.count(point + "restated"), Json(audit("agg", lateness)).size("/restated"));
      // No change hides between two points.
      ASSERT_EQ(index == 0 ? lateness : late_at(lateness - unit), late_before);
      late_before = tuned.count(point + "late");
    }
    EXPECT_EQ(late_before, 0);

    const auto meets = [&](int64_t lateness) {
      return (std::ssize(events) - late_at(lateness)) * 100 >= target * std::ssize(events);
    };
    const int64_t advised = tuned.thousandths("/lateness");
    EXPECT_EQ(tuned.count("/late"), late_at(advised));
    EXPECT_TRUE(meets(advised));
    EXPECT_TRUE(advised == 0 || !meets(advised - unit));
  }
}

struct WindowShape {
  int64_t size = 0;
  int64_t stride = 0;
  bool is_cumulative = false;
};

// "late late_amount restated" of one partition's events, or of all, from the rule itself.
std::string outcome_by_rule(const std::vector<RandomEvent>& events, WindowShape shape,
                            int64_t lateness, std::optional<int64_t> part) {
  int64_t late = 0;
  int64_t amount = 0;
  std::set<int64_t> missed_ends;
  int64_t watermark = INT64_MIN;
  for (const RandomEvent& event : events) {
    bool is_late = false;
    for (int64_t edge = floor_to(event.time - shape.size, shape.stride);
         edge <= event.time + shape.size; edge += shape.stride) {
      const int64_t start = shape.is_cumulative ? floor_to(edge - 1, shape.size) : edge;
      const int64_t end = shape.is_cumulative ? edge : edge + shape.size;
      if (event.time < start || event.time >= end || end > watermark) continue;
      if (part && *part != event.part) continue;
      is_late = true;
      missed_ends.insert(end);
    }
    late += is_late ? 1 : 0;
    amount += is_late ? event.amount : 0;
    if (event.time - event.ingest <= 300'000)
      watermark = std::max(watermark, event.time - lateness);
  }
  return fmt::format("{} {} {}", late, amount, missed_ends.size());
}

TEST(Curve, FollowsTheRuleForHoppingAndCumulativeWindowsAndCohorts) {
  TempFolder folder;
  for (int seed = 0; seed < scaled(100); ++seed) {
    Random random(seed);
    const auto events = random_events(random, random.pick<int64_t>({1, 1000}));
    const auto shape = random.pick<WindowShape>(
        {{10'000, 10'000}, {20'000, 5000}, {10'000, 3000}, {30'000, 5000, true}});
    const int64_t current = random.between(0, 60'000);
    const std::string command = fmt::format(
        "tune --time-unit ms --target 0.8 --by part --size {}ms --{} {}ms --current {}ms",
        shape.size, shape.is_cumulative ? "step" : "slide", shape.stride, current);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, command));
    const Json tuned(wm_ok(command, {folder.write("events.csv", as_csv(events))}));
    const auto check = [&](const std::string& point, std::optional<int64_t> part) {
      EXPECT_EQ(fmt::format("{} {} {}", tuned.count(point + "/late"),
                            tuned.count(point + "/late_amount"), tuned.count(point + "/restated")),
                outcome_by_rule(events, shape, tuned.thousandths(point + "/lateness"), part))
          << point;
    };
    const auto check_curve = [&](const std::string& owner, std::optional<int64_t> part) {
      for (size_t index = 0; index < tuned.size(owner + "/curve"); ++index) {
        check(fmt::format("{}/curve/{}", owner, index), part);
      }
    };
    check("", {});
    check("/current", {});
    check_curve("", {});
    for (size_t index = 0; index < tuned.size("/cohorts"); ++index) {
      const std::string cohort = fmt::format("/cohorts/{}", index);
      const int64_t part = tuned.text(cohort + "/group/part").back() - '0';
      check_curve(cohort, part);
      EXPECT_EQ(tuned.count(cohort + "/late"),
                std::stoll(outcome_by_rule(events, shape, tuned.thousandths("/lateness"), part)));
    }
  }
}

TEST(OverdueLog, ReturnsWhatItSpilled) {
  for (const uint32_t count : {0U, 7U, 8U, 9U, 16U, 100U}) {
    OverdueLog log(8);
    for (uint32_t index = 0; index < count; ++index) {
      log.add({Decimal::whole(index), index, index, index});
    }
    std::multiset<int64_t> seen;
    std::move(log).drain([&](std::span<const OverdueEvent> events) {
      for (const OverdueEvent& event : events) seen.insert(event.amount.whole_part());
    });
    ASSERT_EQ(seen.size(), count);
    for (uint32_t index = 0; index < count; ++index) EXPECT_EQ(seen.count(index), 1);
  }
}

}  // namespace
}  // namespace wmark::test
