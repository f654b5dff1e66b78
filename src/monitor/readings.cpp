#include "monitor/readings.hpp"

#include <limits>

#include <fmt/core.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "core/checksum.hpp"
#include "core/text.hpp"
#include "engine/partitions.hpp"
#include "engine/row.hpp"

namespace wmark {
namespace {

double amount_of(const Totals& tally) {
  return tally.amount.is_null() ? std::numeric_limits<double>::quiet_NaN()
                                : tally.amount.approximate();
}

using prometheus::MetricType;

double seconds_of(Duration length) { return static_cast<double>(length) / kSecond; }

// A long name is truncated at a character boundary. A checksum suffix keeps the label unique.
std::string label_of(const std::string& name) {
  constexpr size_t kLongestLabel = 120;
  const std::string text = printable(name);
  if (text == name && text.size() <= kLongestLabel && !name.ends_with('~')) return name;
  return fmt::format("{}~{:x}", first_bytes(text, kLongestLabel), checksum(name));
}

// The null partition is shown as "null", so a suffix separates it from one with that name.
std::string label_of(const Partition& partition) {
  const std::string label = label_of(partition_name(partition));
  return partition.name == Key::kNull ? label + '~' : label;
}

class MetricFamilies {
 public:
  MetricFamilies& gauge(const char* name, const char* help) {
    return begin(name, help, MetricType::Gauge);
  }
  MetricFamilies& counter(const char* name, const char* help) {
    return begin(name, help, MetricType::Counter);
  }

  MetricFamilies& add(auto value, const char* label = nullptr, std::string_view text = "") {
    prometheus::ClientMetric& metric = families_.back().metric.emplace_back();
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
    if (label != nullptr) metric.label.push_back({label, std::string(text)});
    return *this;
  }

  // A time that is not known has no sample.
  void add_time(Time time) {
    if (time != kNoTime && time != kNever) add(seconds_of(time));
  }

  void histogram(const char* name, const char* help, const DurationHistogram& lengths) {
    begin(name, help, MetricType::Histogram);
    auto& histogram = families_.back().metric.emplace_back().histogram;
    histogram.sample_sum = lengths.sum / kSecond;
    for (size_t index = 0; index < lengths.counts.size(); ++index) {
      histogram.sample_count += lengths.counts[index];
      auto& bucket = histogram.bucket.emplace_back();
      bucket.cumulative_count = histogram.sample_count;
      bucket.upper_bound = index < DurationHistogram::kBounds.size()
                               ? seconds_of(DurationHistogram::kBounds[index])
                               : std::numeric_limits<double>::infinity();
    }
  }

  [[nodiscard]] std::string text() {
    std::erase_if(families_, [](const auto& family) { return family.metric.empty(); });
    return prometheus::TextSerializer().Serialize(families_);
  }

 private:
  MetricFamilies& begin(const char* name, const char* help, MetricType type) {
    families_.push_back({std::string("wmark_") + name, help, type});
    return *this;
  }

  std::vector<prometheus::MetricFamily> families_;
};

void add_watermark_metrics(const Readings& now, Time clock, MetricFamilies& out) {
  out.gauge("watermark_timestamp_seconds", "The watermark.").add_time(now.watermark);
  out.gauge("watermark_lag_seconds", "How far the watermark is behind the job's clock.");
  if (now.watermark != kNoTime) out.add_time(clock - now.watermark);
  out.gauge("lateness_seconds", "The lateness in force.").add_time(now.lateness);
  out.gauge("lateness_expiry_timestamp_seconds", "When a temporary lateness runs out.")
      .add_time(now.lateness_until);
  out.gauge("open_windows", "Windows that have not sealed.").add(now.open_windows);
  out.gauge("open_state_bytes", "The memory that open windows take.").add(now.open_bytes);
}

void add_partition_metrics(const Readings& now, Time clock, MetricFamilies& out) {
  const auto each = [&](const auto& value_of) {
    for (const Partition& partition : now.partitions) {
      if (const std::optional<double> value = value_of(partition))
        out.add(*value, "partition", label_of(partition));
    }
  };
  out.gauge("partitions", "Partitions by state.");
  for (size_t state = 0; state < now.partitions_by_state.size(); ++state) {
    out.add(now.partitions_by_state[state], "state", name_of(static_cast<Partition::State>(state)));
  }
  out.gauge("partition_lag_seconds", "How far its newest event is behind the job's clock.");
  each([&](const Partition& any) {
    return any.newest == kNoTime ? std::nullopt : std::optional(seconds_of(clock - any.newest));
  });
  out.gauge("partition_silence_seconds", "How long it has been reachable with nothing to read.");
  each([&](const Partition& any) { return seconds_of(now.silence_clock - any.last_heard); });
  out.gauge("partition_idle", "1 if silence has made it idle.");
  each([](const Partition& any) { return any.state == Partition::State::idle ? 1.0 : 0.0; });

  out.gauge("source_up", "0 while a topic cannot be reached.").add(now.is_source_reachable);
  if (now.backlogs.empty()) return;
  out.gauge("backlog_offsets", "Offsets still to be read in all topics.").add(now.total_backlog);
  out.gauge("partition_backlog_offsets", "Offsets still to be read in a topic's partition.");
  for (const Backlog& backlog : now.backlogs)
    out.add(backlog.offsets, "partition", label_of(backlog.partition));
}

void add_event_metrics(const Readings& now, MetricFamilies& out) {
  const Counters& counters = now.counters;
  out.counter("events_total", "Records read, by outcome.")
      .add(counters.on_time, "outcome", "on_time")
      .add(counters.late.events, "outcome", "late")
      .add(counters.duplicates, "outcome", "duplicate")
      .add(counters.bad, "outcome", "bad");
  out.counter("dropped_events_total", "Late events that ended in no window.")
      .add(counters.dropped.events);
  out.counter("future_events_total", "Events too far ahead to move the watermark.")
      .add(counters.future);
  // Amounts can be negative, so their sums are not counters.
  out.gauge("late_amount", "The amounts of late events, summed.").add(amount_of(counters.late));
  out.gauge("dropped_amount", "The amounts of dropped events, summed.")
      .add(amount_of(counters.dropped));
  out.counter("seals_total", "Seal rows published.").add(now.seals);
  out.counter("corrections_total", "Correction rows published, by cause.");
  for (const Cause cause : {Cause::late, Cause::backfill}) {
    out.add(now.corrections_by_cause[static_cast<size_t>(cause)], "cause", name_of(cause));
  }
  out.histogram("delivery_lag_seconds", "From an event's time to its arrival.", now.delivery_lag);
  out.histogram("processing_delay_seconds", "From an event's arrival until the job read it.",
                now.processing_delay);
}

}  // namespace

std::string metrics_text(const Readings& readings, const CommitReadings& commits) {
  // Read the clock at scrape time, so that lags keep growing while the job is stuck.
  const Time clock = readings.replay_clock != kNoTime ? readings.replay_clock : wall_clock();
  MetricFamilies out;
  add_watermark_metrics(readings, clock, out);
  add_partition_metrics(readings, clock, out);
  add_event_metrics(readings, out);
  out.gauge("held_back_files", "Files that are not being read until someone settles them.")
      .add(readings.held_back_files);
  out.gauge("output_up", "0 while rows cannot be published to a topic.").add(readings.is_output_up);
  out.histogram("commit_duration_seconds", "How long a commit to the ledger takes.",
                commits.lengths);
  out.gauge("last_commit_timestamp_seconds", "When the last commit became durable.")
      .add_time(commits.last_at);
  return out.text();
}

}  // namespace wmark
