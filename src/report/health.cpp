#include "report/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "engine/operator_kind.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

// A live job commits every few seconds, even when nothing happens.
constexpr Duration kLongestBetweenCommits = kMinute;
// One late event in a group of three says nothing.
constexpr int64_t kFewestEventsInGroup = 20;
constexpr size_t kMostGroupsNamed = 5;

struct GroupActivity {
  int64_t late = 0;
  double on_time = 0;
  int64_t last_step = -1;  // The events of the last cumulative step that was seen, and its period.
  Time period_start = kNoTime;

  [[nodiscard]] int64_t events() const { return late + static_cast<int64_t>(on_time); }
};

// Events are not counted by group as they arrive, so those on time are taken from the seals.
std::map<std::string, GroupActivity, std::less<>> recent_groups(Ledger& ledger, Time since) {
  const WindowSpec& spec = ledger.shape().windows;
  const bool is_cumulative = spec.step > 0;
  const double weight =
      spec.slide > 0 ? static_cast<double>(spec.slide) / static_cast<double>(spec.size) : 1;
  const int64_t sequence = ledger.last_sequence_as_of(since);
  std::map<std::string, GroupActivity, std::less<>> groups;
  Time first_sealed = kNoTime;
  ledger.for_each_publication_after(sequence, [&](const Publication& publication) {
    if (publication.kind != RowKind::seal) return;
    if (first_sealed == kNoTime) first_sealed = publication.window.end;
    // The first step that is seen also holds the events of those before it.
    const bool is_baseline = is_cumulative && publication.window.end == first_sealed &&
                             publication.window.end - publication.window.start > spec.step;
    ledger.for_each_row(publication, [&](const Row& row) {
      GroupActivity& group = groups[std::string(row.group)];
      const int64_t events = totals_of(row.values).events;
      const bool continues = is_cumulative && group.period_start == row.window.start;
      if (!is_baseline)
        group.on_time += weight * static_cast<double>(events - (continues ? group.last_step : 0));
      group.last_step = events;
      group.period_start = row.window.start;
    });
  });
  ledger.for_each_late_event_after(
      sequence, [&](const LateEvent& event) { ++groups[std::string(event.group)].late; });
  return groups;
}

void check_late_shares(Ledger& ledger, Time since, const HealthLimits& limits, Health& health) {
  const auto check = [&](int64_t late, int64_t events, const std::string& whose) {
    if (static_cast<double>(late) * 100 <=
        limits.max_late_percent->approximate() * static_cast<double>(events))
      return;
    health.problems.push_back(fmt::format(
        "{} of the events{} in the last {} were late, which is above {}%", percent_of(late, events),
        whose, format_duration(limits.recent), limits.max_late_percent->to_string()));
  };
  check(health.recent.late, health.recent.events, "");
  if (ledger.shape().by.empty() || OperatorKind::of(ledger.shape())->lists_events()) return;
  const auto by_name = recent_groups(ledger, since);
  std::vector<std::pair<std::string, GroupActivity>> worst(by_name.begin(), by_name.end());
  std::erase_if(worst,
                [](const auto& group) { return group.second.events() < kFewestEventsInGroup; });
  std::ranges::stable_sort(worst, std::greater{}, [](const auto& group) {
    return share_of(group.second.late, group.second.events());
  });
  worst.resize(std::min(worst.size(), kMostGroupsNamed));
  for (const auto& [name, group] : worst)
    check(group.late, group.events(), " of " + describe_key(name, ledger.shape().by));
}

}  // namespace

Health check_health(Ledger& ledger, const Status& status, const HealthLimits& limits) {
  const Time since = status.clock == kNoTime ? kNoTime : status.clock - limits.recent;
  const Activity before = ledger.activity_as_of(since);
  const Activity now = Activity::of(status.counters);
  Health health{{now.events - before.events, now.late - before.late, now.bad - before.bad}};
  std::vector<std::string>& problems = health.problems;

  const Duration since_commit = floor_to(wall_clock() - status.committed_at, kSecond);
  const std::string last_commit = "its last commit was " + format_duration(since_commit) + " ago";
  if (status.state == Status::State::died) problems.push_back("the job died; " + last_commit);
  if (ledger.checkpoint().is_live && since_commit > kLongestBetweenCommits &&
      status.state != Status::State::died) {
    problems.push_back("the job has stopped committing; " + last_commit);
  }
  problems.insert(problems.end(), status.problems.begin(), status.problems.end());
  if (limits.max_lag && status.watermark == kNoTime)
    problems.push_back("there is no watermark: " + status.reason);
  if (limits.max_lag && status.lag() > *limits.max_lag) {
    problems.push_back(fmt::format("the watermark is {} behind the clock, which is above {}: {}",
                                   format_duration(floor_to(status.lag(), kSecond)),
                                   format_duration(*limits.max_lag), status.reason));
  }
  if (limits.max_late_percent) check_late_shares(ledger, since, limits, health);
  if (health.recent.bad > 0) {
    problems.push_back(fmt::format("{} in the last {}; the ledger's table bad_records has them",
                                   count_of(health.recent.bad, "bad record"),
                                   format_duration(limits.recent)));
  }
  return health;
}

}  // namespace wmark
