#include "support/scenario.hpp"

#include <fmt/core.h>

namespace wmark::test {
namespace {

std::vector<SampleEvent> random_events(Random& random, int64_t start, const char* id_prefix) {
  std::vector<SampleEvent> events(random.below(90) + 1);
  const int64_t longest_lag = random.pick({3, 20, 120});
  int64_t ingest = start;
  for (size_t index = 0; index < events.size(); ++index) {
    SampleEvent& event = events[index];
    event.ingest = ingest += random.one_in(15) ? random.between(10, 70) : random.between(0, 3);
    event.time =
        ingest - (random.one_in(3) ? random.between(0, longest_lag) : random.between(0, 2));
    if (random.one_in(60)) event.time += random.between(290, 400);
    if (!random.one_in(8)) event.amount = random.between(-20, 99);
    if (!random.one_in(12))
      event.key = random.pick({"a", "b", "ab", "a key of more than fifteen bytes"});
    if (!random.one_in(8))
      event.user = random.pick({"u1", "u2", "u3", "u4", "a user with a long name"});
    if (!random.one_in(5)) event.price = random.between(-500, 500);
    event.partition = random.pick({"p", "p", "p", "q", "r"});
    event.id = id_prefix + std::to_string(random.one_in(6) ? random.below(index + 1) : index);
  }
  return events;
}

}  // namespace

std::string SampleEvent::line() const {
  std::string text = fmt::format(R"({{"id":"{}","event_time":{},"ingest_time":{},"p":"{}")", id,
                                 time, ingest, partition);
  if (price) text += fmt::format(R"(,"price":{})", *price);
  const auto quoted = [](const auto& value) { return value ? '"' + *value + '"' : "null"; };
  return text +
         fmt::format(R"(,"amount":{},"key":{},"user":{}}})",
                     amount ? std::to_string(*amount) : "null", quoted(key), quoted(user)) +
         '\n';
}

std::string lines_of(const std::vector<SampleEvent>& events) {
  std::string text;
  for (const SampleEvent& event : events) text += event.line();
  return text;
}

Scenario Scenario::make(int64_t seed, Kind kind) {
  Random random(seed * 5 + static_cast<int64_t>(kind));
  Scenario made{kind};
  made.size = made.stride = random.between(1, 20);
  if (kind == Kind::hopping) made.stride = random.between(1, made.size);
  if (kind == Kind::cumulative)
    made.size = (made.stride = random.between(1, 8)) * random.between(1, 6);
  if (kind < Kind::sessions && random.one_in(3)) made.offset = random.between(-30, 30);
  made.least = random.between(-15, 10);
  made.most = made.least + random.pick({0, 3, 20, 90});
  made.is_outer = random.one_in(2);
  made.restates_steps = kind == Kind::cumulative && random.one_in(2);
  made.has_groups = !random.one_in(4);
  made.has_aggregates = !random.one_in(4);

  made.lateness = random.pick({0, 0, 2, 10, 40});
  made.policy = random.pick({"update", "update", "drop", "side"});
  if (made.policy == "update" && random.one_in(4)) made.horizon = random.between(0, 30);
  made.replays = random.one_in(2);
  made.has_partitions = kind != Kind::join && random.one_in(2);
  made.knows_partitions = made.has_partitions && random.one_in(2);
  if (made.replays && !random.one_in(3)) made.idle_timeout = random.between(1, 30);
  made.dedupes = kind != Kind::join && random.one_in(3);
  if (made.dedupes && !random.one_in(4)) made.dedupe_within = random.pick({1, 20, 1000});
  made.has_prices = random.one_in(2);
  made.has_zone = kind < Kind::sessions && random.one_in(3);

  const int64_t start = made.has_zone ? kLocalMidnights[1] - random.between(0, 100)
                                      : random.pick<int64_t>({-150, 0, 1'767'225'600});
  made.events = random_events(random, start, "e");
  if (kind == Kind::join) made.right_events = random_events(random, start, "r");
  // A job refuses a field that no event has.
  made.events[0].price = made.events[0].price.value_or(0);
  return made;
}

std::string Scenario::flags(const std::string& folder) const {
  std::string text = fmt::format("--lateness {} --policy {} ", lateness, policy);
  if (kind == Kind::join) {
    text += fmt::format("--on key --between={},{} --left-fields user{}", least, most,
                        is_outer ? " --outer" : "");
  } else {
    text += kind == Kind::sessions ? fmt::format("--gap {}", size)
                                   : fmt::format("--size {} --offset={}", size, offset);
    if (kind == Kind::hopping) text += fmt::format(" --slide {}", stride);
    if (kind == Kind::cumulative) text += fmt::format(" --step {}", stride);
    if (has_groups) text += " --by key";
    if (has_aggregates)
      text += " --sum amount --min amount --max amount --avg amount --distinct user";
    if (has_aggregates && has_prices) text += " --sum price --max price";
  }
  if (restates_steps) text += " --restate-steps";
  if (policy == "side") text += " --late-out " + folder + "/late.jsonl";
  if (horizon) text += fmt::format(" --horizon {}", *horizon);
  if (replays) text += " --replay";
  if (has_partitions) text += " --partition-by p";
  if (knows_partitions) text += " --partitions p,q,r";
  if (idle_timeout) text += fmt::format(" --idle-timeout {}", *idle_timeout);
  if (has_zone) text += " --tz Europe/Berlin";
  if (dedupes) text += " --dedupe id";
  if (dedupes && dedupe_within) text += fmt::format(" --dedupe-within {}", *dedupe_within);
  return text;
}

}  // namespace wmark::test
