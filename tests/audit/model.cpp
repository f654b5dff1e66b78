#include "audit/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace wmark::test {
namespace {

struct Sum {
  int64_t events = 0;
  int64_t amount = 0;
};
using Sums = std::map<int64_t, Sum>;

struct Model {
  Sums all, sealed, late;
  std::vector<int64_t> lags;
  std::optional<int64_t> newest;
  int64_t out_of_order = 0;
  int64_t advances = 0;
  int64_t late_events = 0;
};

Model run_model(const std::vector<ModelEvent>& events, int64_t size, int64_t lateness) {
  Model model;
  for (const ModelEvent& event : events) {
    const int64_t start = event.time - (event.time % size + size) % size;
    const bool is_late = model.newest && *model.newest - lateness >= start + size;
    model.sealed.try_emplace(start);
    for (Sums* sums : {&model.all, is_late ? &model.late : &model.sealed}) {
      (*sums)[start].events += 1;
      (*sums)[start].amount += event.amount;
    }
    model.late_events += is_late ? 1 : 0;
    model.lags.push_back(event.ingest - event.time);
    if (model.newest && event.time < *model.newest) ++model.out_of_order;
    if (!model.newest || event.time > *model.newest) {
      ++model.advances;
      model.newest = event.time;
    }
  }
  std::ranges::sort(model.lags);
  return model;
}

// In `pattern`, {0} is a window's start, {1} its events and {2} its amount.
std::string each_window(const Sums& sums, const char* pattern) {
  std::string text;
  for (const auto& [start, sum] : sums) {
    if (!text.empty()) text += ',';
    text +=
        fmt::format(fmt::runtime(pattern), thousandths(start), sum.events, thousandths(sum.amount));
  }
  return text;
}

std::string totals(const Sums& sums) {
  return '{' + each_window(sums, R"("{0}":{{"events":{1},"amount":{2}}})") + '}';
}

std::string percentile(const Model& model, size_t percent) {
  if (model.lags.empty()) return "null";
  size_t rank = 1;
  while (rank * 100 < model.lags.size() * percent) ++rank;
  return thousandths(model.lags[rank - 1]);
}

}  // namespace

std::string thousandths(int64_t value) {
  if (value < 0) return '-' + thousandths(-value);
  std::string text = fmt::format("{}.{:03}", value / 1000, value % 1000);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

std::map<std::string, std::string> model_outputs(const std::vector<ModelEvent>& events,
                                                 int64_t size, int64_t lateness) {
  const Model model = run_model(events, size, lateness);
  const std::string settings =
      fmt::format(R"("size":{},"lateness":{})", thousandths(size), thousandths(lateness));
  Sums kept = model.sealed;
  std::erase_if(kept, [](const auto& window) { return window.second.events == 0; });

  std::map<std::string, std::string> outputs;
  outputs["skew"] = fmt::format(
      R"("events":{},"out_of_order":{},"min_lag":{},"max_lag":{},"p50_lag":{},"p95_lag":{})",
      events.size(), model.out_of_order, percentile(model, 0), percentile(model, 100),
      percentile(model, 50), percentile(model, 95));
  outputs["watermark"] =
      fmt::format(R"("lateness":{},"max_event_time":{},"advances":{},"final_watermark":{})",
                  thousandths(lateness), model.newest ? thousandths(*model.newest) : "null",
                  model.advances, model.newest ? thousandths(*model.newest - lateness) : "null");
  outputs["windows"] = fmt::format(R"("size":{},"count":{},"windows":{})", thousandths(size),
                                   model.all.size(), totals(model.all));
  outputs["late"] = fmt::format(R"({},"on_time":{},"late":{},"late_by_window":{{{}}})", settings,
                                std::ssize(events) - model.late_events, model.late_events,
                                each_window(model.late, R"("{0}":{1})"));
  outputs["agg --policy drop"] =
      fmt::format(R"("policy":"drop",{},"windows":{},"dropped":{},"restated":[])", settings,
                  totals(kept), model.late_events);
  outputs["agg"] = fmt::format(R"("policy":"update",{},"windows":{},"dropped":0,"restated":[{}])",
                               settings, totals(model.all), each_window(model.late, R"("{0}")"));
  outputs["close"] = fmt::format(
      R"({},"sealed":{},"corrections":[{}],"final":{})", settings, totals(model.sealed),
      each_window(model.late, R"({{"window":"{0}","delta_events":{1},"delta_amount":{2}}})"),
      totals(model.all));
  for (auto& [command, output] : outputs) output = '{' + output + "}\n";
  return outputs;
}

}  // namespace wmark::test
