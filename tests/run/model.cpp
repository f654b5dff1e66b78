#include "run/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/time.hpp"

namespace wmark::test {
namespace {

using Kind = Scenario::Kind;
using EventList = std::vector<SampleEvent>;

// Sorts as rows are published: by end, start and group, with the null group last.
struct Place {
  int64_t end = 0;
  int64_t start = 0;
  bool is_null = false;
  std::string key;

  friend auto operator<=>(const Place&, const Place&) = default;
};

Place place_of(const Scenario& job, const SampleEvent& event, int64_t start, int64_t end) {
  return {end, start, job.has_groups && !event.key, job.has_groups ? event.key.value_or("") : ""};
}

std::string group_of(const Scenario& job, const Place& place) {
  if (!job.has_groups) return "{}";
  return R"({"key":)" + (place.is_null ? "null" : '"' + place.key + '"') + "}";
}

std::vector<Place> windows_of(const Scenario& job, const SampleEvent& event) {
  std::vector<Place> places;
  for (int64_t start = event.time - job.size + 1; start <= event.time; ++start) {
    if ((start - job.offset) % (job.kind == Kind::hopping ? job.stride : job.size) != 0) continue;
    const int64_t step = job.kind == Kind::cumulative ? job.stride : job.size;
    for (int64_t end = start + step; end <= start + job.size; end += step) {
      if (end > event.time) places.push_back(place_of(job, event, start, end));
    }
  }
  return places;
}

struct Sums {
  explicit Sums(const EventList& events) : count(std::ssize(events)) {
    for (const SampleEvent& event : events) {
      if (event.user) users.insert(*event.user);
      if (event.amount) amounts.insert(*event.amount);
      amount += event.amount.value_or(0);
    }
  }

  int64_t count;
  int64_t amount = 0;
  std::multiset<int64_t> amounts;
  std::set<std::string> users;
};

std::string values_of(const Scenario& job, const EventList& events) {
  const Sums sums(events);
  const std::string plain = fmt::format(R"({{"events":{},"amount":{})", sums.count, sums.amount);
  if (!job.has_aggregates) return plain + "}";
  const bool any = !sums.amounts.empty();
  return plain +
         fmt::format(
             R"(,"sum_amount":{},"min_amount":{},"max_amount":{},"avg_amount":{},"distinct_user":{}}})",
             sums.amount, any ? std::to_string(*sums.amounts.begin()) : "null",
             any ? std::to_string(*sums.amounts.rbegin()) : "null",
             any ? Decimal::whole(sums.amount).divided_by(std::ssize(sums.amounts)).to_string()
                 : "null",
             sums.users.size());
}

std::string delta_of(const Scenario& job, const Sums& before, const Sums& after) {
  const std::string plain = fmt::format(R"({{"events":{},"amount":{})", after.count - before.count,
                                        after.amount - before.amount);
  if (!job.has_aggregates) return plain + "}";
  return plain + fmt::format(R"(,"sum_amount":{},"distinct_user":{}}})",
                             after.amount - before.amount,
                             after.users.size() - before.users.size());
}

std::map<std::string, std::string> as_upserted(const Scenario& job,
                                               const std::map<Place, EventList>& windows) {
  std::map<std::string, std::string> latest;
  for (const auto& [place, events] : windows) {
    latest[fmt::format("{} {} {}", place.start, place.end, group_of(job, place))] =
        values_of(job, events);
  }
  return latest;
}

// Joins the event to the sessions that it overlaps or touches, and returns the result's place.
Place add_to_sessions(const Scenario& job, const SampleEvent& event,
                      std::map<Place, EventList>& sessions) {
  const Place own = place_of(job, event, event.time, event.time + job.size);
  Place merged = own;
  EventList events{event};
  std::erase_if(sessions, [&](const auto& session) {
    const Place& other = session.first;
    if (other.is_null != own.is_null || other.key != own.key || other.start > own.end ||
        own.start > other.end)
      return false;
    merged.start = std::min(merged.start, other.start);
    merged.end = std::max(merged.end, other.end);
    events.insert(events.end(), session.second.begin(), session.second.end());
    return true;
  });
  sessions[merged] = events;
  return merged;
}

using Numbered = std::map<int64_t, SampleEvent>;

std::map<std::string, std::string> join_of(const Scenario& job, const Numbered& lefts,
                                           const Numbered& rights) {
  const auto side_of = [](const SampleEvent& event) {
    return fmt::format(R"({{"event_time":{},"amount":{},"id":"{}")", event.time,
                       event.amount.value_or(0), event.id);
  };
  std::map<std::string, std::string> rows;
  for (const auto& [left_number, left] : lefts) {
    const std::string left_text =
        side_of(left) + R"(,"user":)" + (left.user ? '"' + *left.user + '"' : "null") + "}";
    const size_t before = rows.size();
    for (const auto& [right_number, right] : rights) {
      if (!left.key || left.key != right.key || right.time - left.time < job.least ||
          right.time - left.time > job.most)
        continue;
      rows[fmt::format("\"{}:{}\"", left_number, right_number)] = left_text + side_of(right) + "}";
    }
    if (job.is_outer && rows.size() == before)
      rows[fmt::format("\"{}:\"", left_number)] = left_text + "null";
  }
  return rows;
}

class Model {
 public:
  explicit Model(const Scenario& job) : job_(job), watermark_(job) {}

  ModelResult run() {
    job_.kind == Kind::join ? run_join() : run_windows();
    result_.future = watermark_.future;
    return result_;
  }

 private:
  [[nodiscard]] bool has_sealed(int64_t end) const {
    return watermark_.time && end <= *watermark_.time;
  }
  [[nodiscard]] bool corrects(int64_t end) const {
    return job_.policy == "update" && !(job_.horizon && has_sealed(end + *job_.horizon));
  }

  void count(const SampleEvent& event, bool is_late, bool is_kept) {
    result_.late += is_late ? 1 : 0;
    result_.dropped += is_kept ? 0 : 1;
    if (is_late && job_.policy == "side") result_.late_out += event.line();
  }

  bool is_duplicate(const SampleEvent& event) {
    if (!job_.dedupe_within) return false;
    if (expiries_.contains(event.id) && !has_sealed(expiries_[event.id])) return true;
    expiries_[event.id] =
        std::max(event.time, watermark_.time.value_or(event.time)) + *job_.dedupe_within;
    return false;
  }

  void run_windows() {
    for (const SampleEvent& event : job_.events) {
      watermark_.wait_for(event.ingest, [&] {
        seal();
        publish_corrections();
      });
      if (is_duplicate(event)) {
        ++result_.duplicates;
        continue;
      }
      job_.kind == Kind::sessions ? add_to_session(event) : add_to_windows(event);
      watermark_.observe(event, job_.has_partitions ? event.partition : "");
      seal();
    }
    publish_corrections();
    if (!open_.empty()) watermark_.time = open_.rbegin()->end;
    seal();
    result_.latest = as_upserted(job_, windows_);
  }

  void add_to_windows(const SampleEvent& event) {
    bool is_late = false;
    bool is_kept = false;
    for (const Place& place : windows_of(job_, event)) {
      if (has_sealed(place.end)) {
        is_late = true;
        if (!corrects(place.end) || !(job_.restates_steps || place.end - place.start == job_.size))
          continue;
        before_corrections_.try_emplace(place, windows_[place]);
      } else {
        open_.insert(place);
      }
      windows_[place].push_back(event);
      is_kept = true;
    }
    count(event, is_late, is_kept);
  }

  void add_to_session(const SampleEvent& event) {
    auto after = windows_;
    const Place merged = add_to_sessions(job_, event, after);
    bool reaches_sealed = has_sealed(merged.end + 1);
    bool joins_late = false;
    for (const auto& [place, events] : windows_) {
      if (after.contains(place) && place != merged) continue;
      reaches_sealed |= has_sealed(place.end + 1);
      joins_late |= late_sessions_.contains(place);
    }
    const bool is_kept = !reaches_sealed || corrects(event.time + 1);
    count(event, reaches_sealed || joins_late, is_kept);
    if (!is_kept) return;
    windows_ = after;
    if (reaches_sealed || joins_late) late_sessions_.insert(merged);
  }

  void print(const char* kind, const Place& place, const std::string& middle) {
    result_.rows +=
        fmt::format(
            R"({{"kind":"{}","window_start":{},"window_end":{},"group":{},{}"values":{},"watermark":{}}})",
            kind, place.start, place.end, group_of(job_, place), middle,
            values_of(job_, windows_[place]), *watermark_.time) +
        '\n';
  }

  void seal() {
    for (; !open_.empty() && has_sealed(open_.begin()->end); open_.erase(open_.begin())) {
      publish_corrections();
      print("seal", *open_.begin(), R"("revision":0,)");
    }
  }

  void publish_corrections() {
    for (const auto& [place, before] : std::exchange(before_corrections_, {})) {
      print("correction", place,
            fmt::format(R"("revision":{},"cause":"late","delta":{},)", ++revisions_[place],
                        delta_of(job_, Sums(before), Sums(windows_[place]))));
    }
  }

  void run_join() {
    const std::array sides{&job_.events, &job_.right_events};
    const std::array<std::string, 2> names{"left", "right"};
    std::array<size_t, 2> next{};
    std::array<Numbered, 2> kept;
    const auto has_more = [&](size_t side) { return next[side] < sides[side]->size(); };
    while (has_more(0) || has_more(1)) {
      const size_t side = !has_more(0) || (has_more(1) && job_.right_events[next[1]].ingest <
                                                              job_.events[next[0]].ingest)
                              ? 1
                              : 0;
      const SampleEvent& event = (*sides[side])[next[side]++];
      watermark_.wait_for(event.ingest, [] {});
      const bool is_late = has_sealed(event.time + 1);
      const bool is_kept = !is_late || corrects(event.time + 1);
      count(event, is_late, is_kept);
      if (is_kept) kept[side][static_cast<int64_t>(next[side])] = event;
      watermark_.observe(event, names[side]);
      if (!has_more(side)) watermark_.finish(names[side]);
    }
    result_.latest = join_of(job_, kept[0], kept[1]);
  }

  const Scenario& job_;
  ModelWatermark watermark_;
  ModelResult result_;
  std::map<Place, EventList> windows_;
  std::set<Place> open_;
  std::map<Place, EventList> before_corrections_;
  std::map<Place, int> revisions_;
  std::set<Place> late_sessions_;
  std::map<std::string, int64_t> expiries_;
};

}  // namespace

void ModelWatermark::start(int64_t clock) {
  clock_ = clock;
  std::vector<std::string> known;
  if (scenario_.knows_partitions) known = {"p", "q", "r"};
  if (scenario_.kind == Kind::join) known = {"left", "right"};
  for (const std::string& name : known) partitions_[name].heard = clock;
}

void ModelWatermark::observe(const SampleEvent& event, const std::string& partition) {
  Progress& progress = partitions_[partition];
  progress.heard = *clock_;
  if (event.time - event.ingest > 300) {
    ++future;
  } else {
    progress.newest = std::max(progress.newest, std::optional(event.time));
  }
  update();
}

void ModelWatermark::finish(const std::string& partition) {
  partitions_[partition].is_finished = true;
  update();
}

void ModelWatermark::update() {
  std::vector<std::optional<int64_t>> active;
  std::optional<int64_t> newest;
  int64_t silence = kNever;
  for (const auto& [name, progress] : partitions_) {
    const bool is_idle =
        scenario_.idle_timeout && *clock_ - progress.heard >= *scenario_.idle_timeout;
    if (!is_idle && !progress.is_finished) active.push_back(progress.newest);
    newest = std::max(newest, progress.newest);
    silence = std::min(silence, *clock_ - progress.heard);
  }
  std::optional<int64_t> progress = active.empty() ? newest : *std::ranges::min_element(active);
  if (progress && active.empty())
    *progress += std::max<int64_t>(silence - scenario_.idle_timeout.value_or(silence), 0);
  if (progress) time = std::max(time, std::optional(*progress - scenario_.lateness));
}

ModelResult run_model(const Scenario& scenario) { return Model(scenario).run(); }

std::map<std::string, std::string> batch_answer(const Scenario& scenario) {
  if (scenario.kind == Kind::join) {
    std::array<Numbered, 2> sides;
    for (const SampleEvent& event : scenario.events) sides[0].emplace(sides[0].size() + 1, event);
    for (const SampleEvent& event : scenario.right_events)
      sides[1].emplace(sides[1].size() + 1, event);
    return join_of(scenario, sides[0], sides[1]);
  }
  std::map<Place, EventList> windows;
  for (const SampleEvent& event : scenario.events) {
    if (scenario.kind == Kind::sessions) {
      add_to_sessions(scenario, event, windows);
      continue;
    }
    for (const Place& place : windows_of(scenario, event)) windows[place].push_back(event);
  }
  return as_upserted(scenario, windows);
}

}  // namespace wmark::test
