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

// The grid counts from the start of the day, and is cut at its end. Without a zone there is one
// day.
std::pair<int64_t, int64_t> day_of(const Scenario& job, int64_t time) {
  if (!job.has_zone) return {job.offset, kNever};
  const size_t day = time - job.offset < kLocalMidnights[1] ? 0 : 1;
  return {kLocalMidnights[day] + job.offset, kLocalMidnights[day + 1] + job.offset};
}

std::vector<Place> windows_of(const Scenario& job, const SampleEvent& event) {
  std::vector<Place> places;
  for (int64_t start = event.time - job.size + 1; start <= event.time; ++start) {
    const int64_t origin = day_of(job, start).first;
    if ((start - origin) % (job.kind == Kind::hopping ? job.stride : job.size) != 0) continue;
    const int64_t last_end = full_end_of(job, start);
    for (int64_t end = start; end < last_end;) {
      end = job.kind == Kind::cumulative ? std::min(end + job.stride, last_end) : last_end;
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
      price += event.price.value_or(0);
      top_price = std::max(top_price, event.price);
    }
  }

  int64_t count;
  int64_t amount = 0;
  int64_t price = 0;
  std::optional<int64_t> top_price;
  std::multiset<int64_t> amounts;
  std::set<std::string> users;
};

std::string values_of(const Scenario& job, const EventList& events) {
  const Sums sums(events);
  const std::string plain = fmt::format(R"({{"events":{},"amount":{})", sums.count, sums.amount);
  if (!job.has_aggregates) return plain + "}";
  const bool any = !sums.amounts.empty();
  std::string text = plain + fmt::format(R"(,"sum_amount":{})", sums.amount);
  if (job.has_prices) text += fmt::format(R"(,"sum_price":{})", sums.price);
  text += fmt::format(R"(,"min_amount":{},"max_amount":{})",
                      any ? std::to_string(*sums.amounts.begin()) : "null",
                      any ? std::to_string(*sums.amounts.rbegin()) : "null");
  if (job.has_prices)
    text += R"(,"max_price":)" + (sums.top_price ? std::to_string(*sums.top_price) : "null");
  const Decimal average =
      any ? Decimal::whole(sums.amount).divided_by(std::ssize(sums.amounts)) : Decimal::null();
  return text + fmt::format(R"(,"avg_amount":{},"distinct_user":{}}})", average.to_string(),
                            sums.users.size());
}

std::string delta_of(const Scenario& job, const Sums& before, const Sums& after) {
  const std::string plain = fmt::format(R"({{"events":{},"amount":{})", after.count - before.count,
                                        after.amount - before.amount);
  if (!job.has_aggregates) return plain + "}";
  const std::string price =
      job.has_prices ? fmt::format(R"(,"sum_price":{})", after.price - before.price) : "";
  return plain + fmt::format(R"(,"sum_amount":{}{},"distinct_user":{}}})",
                             after.amount - before.amount, price,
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
    ++(is_late ? result_.late : result_.on_time);
    result_.dropped += is_kept ? 0 : 1;
    if (is_late && job_.policy == "side") result_.late_out += event.line();
  }

  bool is_duplicate(const SampleEvent& event) {
    if (!job_.dedupes) return false;
    if (expiries_.contains(event.id) && !has_sealed(expiries_[event.id])) return true;
    expiries_[event.id] = std::max(event.time, watermark_.time.value_or(event.time)) +
                          job_.dedupe_within.value_or(kDay / kSecond);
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
        const bool is_restated = job_.restates_steps ||
                                 place.end == full_end_of(job_, place.start) ||
                                 watermark_.passed_by_silence(place.end);
        if (!corrects(place.end) || !is_restated) continue;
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
    bool is_inside_open = false;
    for (const auto& [place, events] : windows_) {
      if (after.contains(place) && place != merged) continue;
      reaches_sealed |= has_sealed(place.end + 1);
      joins_late |= late_sessions_.contains(place);
      is_inside_open |= !has_sealed(place.end + 1) && place.start <= event.time;
    }
    const bool is_late = reaches_sealed || joins_late;
    const bool is_kept = !is_late || is_inside_open || corrects(event.time + 1);
    count(event, is_late, is_kept);
    if (!is_kept) return;
    windows_ = after;
    if (is_late) late_sessions_.insert(merged);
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
  int64_t without_timeout = kNever;
  for (const auto& [name, progress] : partitions_) {
    const bool is_idle =
        scenario_.idle_timeout && *clock_ - progress.heard >= *scenario_.idle_timeout;
    if (!is_idle && !progress.is_finished) active.push_back(progress.newest);
    if (!progress.is_finished)
      without_timeout = std::min(without_timeout, progress.newest.value_or(-kTimeLimit));
    newest = std::max(newest, progress.newest);
    silence = std::min(silence, *clock_ - progress.heard);
  }
  std::optional<int64_t> progress = active.empty() ? newest : *std::ranges::min_element(active);
  if (progress && active.empty())
    *progress += std::max<int64_t>(silence - scenario_.idle_timeout.value_or(silence), 0);
  if (!progress || *progress - scenario_.lateness <= time) return;
  const int64_t from = std::max(time.value_or(kNoTime), without_timeout - scenario_.lateness);
  time = *progress - scenario_.lateness;
  silent_moves_.emplace_back(from, *time);
}

bool ModelWatermark::passed_by_silence(int64_t end) const {
  return std::ranges::any_of(
      silent_moves_, [&](const auto& move) { return move.first < end && end <= move.second; });
}

int64_t full_end_of(const Scenario& job, int64_t start) {
  const bool is_cut = job.kind != Kind::hopping || job.stride == job.size;
  return std::min(start + job.size, is_cut ? day_of(job, start).second : kNever);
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
