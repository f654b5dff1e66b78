#include "report/status_output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"
#include "report/figures.hpp"

namespace wmark {
namespace {

Time to_the_second(Time time) { return time == kNoTime ? kNoTime : floor_to(time, kSecond); }

void write_settings_json(const SettingsRecord& change, JsonWriter& json) {
  const Settings& settings = change.settings;
  json.begin_object(true)
      .key("changed_at")
      .time(change.changed_at)
      .key("watermark")
      .time(change.watermark);
  json.key("lateness").duration(settings.lateness).key("policy").text(name_of(settings.policy));
  json.key("horizon").duration(settings.horizon.value_or(kNoTime));
  json.key("idle_timeout").duration(settings.idle_timeout.value_or(kNoTime));
  json.key("max_future").duration(settings.max_future.value_or(kNoTime));
  json.key("until")
      .time(settings.until.value_or(kNoTime))
      .key("reason")
      .text(change.reason)
      .end_object();
}

void write_status_json(const Status& status, const Health& health, const Style& style,
                       Output& out) {
  JsonWriter json(out, style);
  json.begin_object()
      .key("state")
      .text(name_of(status.state))
      .key("committed_at")
      .time(status.committed_at);
  json.key("clock")
      .time(status.clock)
      .key("watermark")
      .time(status.watermark)
      .key("lag")
      .duration(status.lag());
  json.key("held_by")
      .text_or_null(status.held_by)
      .key("reason")
      .text(status.reason)
      .counters(status.counters);
  json.key("late_share")
      .number(share_of(status.counters.late.events,
                       status.counters.on_time + status.counters.late.events));
  json.key("recent_late_share")
      .number(share_of(health.recent.late, health.recent.events))
      .key("partitions")
      .begin_array();
  for (const Partition& partition : status.partitions) {
    json.begin_object(true)
        .key("name")
        .text(partition.name)
        .key("state")
        .text(name_of(partition.state));
    json.key("newest")
        .time(partition.newest)
        .key("silent_for")
        .duration(status.silence_clock - partition.last_heard)
        .end_object();
  }
  json.end_array().key("settings").begin_array();
  for (const SettingsRecord& change : status.settings) write_settings_json(change, json);
  json.end_array().key("gaps").begin_array();
  for (const std::string& gap : status.gaps) json.text(gap);
  json.end_array().key("problems").begin_array();
  for (const std::string& problem : health.problems) json.text(problem);
  json.end_array().end_object();
}

void write_partition_table(const Status& status, const Style& style, Output& out) {
  constexpr size_t kMostListed = 12;
  std::vector<Partition> slowest = status.partitions;
  std::ranges::stable_sort(slowest, {},
                           [](const Partition& any) { return std::pair(any.state, any.newest); });
  slowest.resize(std::min(slowest.size(), kMostListed));
  out.write('\n');
  Table table(out, style, {"partition", "state", "newest event", "silent for"});
  for (const Partition& partition : slowest) {
    table.text(partition.name).text(std::string(name_of(partition.state))).time(partition.newest);
    table.duration(to_the_second(status.silence_clock - partition.last_heard));
  }
  table.finish();
  if (const auto rest = std::ssize(status.partitions) - std::ssize(slowest); rest > 0) {
    out.write("and " + count_of(rest, "more partition") + "\n");
  }
}

void write_settings_table(const Status& status, const Style& style, Output& out) {
  out.write('\n');
  Table table(
      out, style,
      {"settings from", "lateness", "until", "policy", "horizon", "idle timeout", "reason"});
  for (const auto& [settings, reason, changed_at, watermark] : status.settings) {
    changed_at == kNoTime ? table.text("the start") : table.time(to_the_second(changed_at));
    table.duration(settings.lateness)
        .time(settings.until.value_or(kNoTime))
        .text(std::string(name_of(settings.policy)));
    table.duration(settings.horizon.value_or(kNoTime))
        .duration(settings.idle_timeout.value_or(kNoTime))
        .text(reason);
  }
  table.finish();
}

}  // namespace

void write_status(const Status& status, const Health& health, const Style& style, Output& out) {
  if (style.format == OutputFormat::json) {
    write_status_json(status, health, style, out);
    return;
  }
  const Counters& counters = status.counters;
  Table table(out, style,
              {"state", "committed_at", "watermark", "lag", "reason", "events", "late_share",
               "late_recently"});
  table.text(std::string(name_of(status.state)))
      .time(to_the_second(status.committed_at))
      .time(status.watermark);
  table.duration(to_the_second(status.lag())).text(status.reason).text(describe_counters(counters));
  table.text(percent_of(counters.late.events, counters.on_time + counters.late.events));
  table.text(percent_of(health.recent.late, health.recent.events)).finish_as_list();
  if (style.format == OutputFormat::csv) return;
  if (!status.partitions.empty()) write_partition_table(status, style, out);
  write_settings_table(status, style, out);
  for (const auto* sentences : {&status.gaps, &status.problems}) {
    if (!sentences->empty()) out.write('\n');
    for (const std::string& sentence : *sentences) out.write(printable(sentence) + '\n');
  }
}

}  // namespace wmark
