#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/job_shape.hpp"
#include "plan/policy.hpp"
#include "plan/source_plan.hpp"

namespace wmark {

// Drops an event whose `on` columns repeat those of an earlier event of the same source.
struct DeduplicateStage {
  size_t source = 0;  // Its index in Plan::sources.
  std::vector<std::string> on;
  std::optional<Duration> within;  // See DedupeSpec::within.
};

// What a window computes for each group, beside the count of events and the sum of their amounts.
struct Aggregation {
  std::vector<std::string> by;
  std::vector<Aggregate> aggregates;
};

// Tumbling windows; hopping ones if `slide` is above zero; cumulative ones if `step` is.
struct FixedWindowsStage {
  Duration size = 0;
  Duration slide = 0;
  Duration step = 0;
  Duration offset = 0;
  bool restates_steps = false;  // A late event corrects every step, and not only the last.
  Aggregation aggregation;
};

struct SessionsStage {
  Duration gap = 0;
  Aggregation aggregation;
};

// Pairs the events of the plan's two sources. The arrays hold the left side, then the right.
struct IntervalJoinStage {
  std::array<std::vector<std::string>, 2> on;
  Duration least = 0;  // Of the right time minus the left. Both ends are included.
  Duration most = 0;
  bool is_outer = false;
  std::array<std::vector<std::string>, 2> carried;  // Columns that are copied into the rows.
};

using Stage = std::variant<DeduplicateStage, FixedWindowsStage, SessionsStage, IntervalJoinStage>;

struct WatermarkPlan {
  Duration lateness = 0;
  std::string partition_by;             // A text column of every source, or empty.
  std::vector<std::string> partitions;  // These hold the watermark even before their first event.
  std::optional<Duration> idle_timeout;
  std::optional<Duration> max_future;
  bool advances_by_file = false;
  bool replays = false;  // The job's clock is the greatest ingest time, and not the wall clock.
};

// The definition of a job. Every front end makes one, job/compile.hpp makes it runnable, and a
// ledger stores it. It holds nothing that is particular to one run: no locations, secrets, outputs
// or thread counts.
struct Plan {
  std::vector<SourcePlan> sources;  // One, or a join's two.
  WatermarkPlan watermark;
  Policy policy = Policy::update;
  std::optional<Duration> horizon;
  std::optional<Zone> zone;   // In which days begin and times are shown.
  std::vector<Stage> stages;  // In the order in which events pass through them.

  // The first stage of this type, or null.
  template <typename Kind>
  [[nodiscard]] const Kind* find() const {
    for (const Stage& stage : stages) {
      if (const auto* found = std::get_if<Kind>(&stage)) return found;
    }
    return nullptr;
  }
  // Null if the source's repeats are kept.
  [[nodiscard]] const DeduplicateStage* deduplication_of(size_t source) const;
};

// Adds to each source the columns that the stages and the watermark name, each with the type that
// its use needs.
void declare_columns(Plan& plan);

// Why the engine cannot run these stages on these sources; empty if it can. It runs any
// deduplications, and then one stage that publishes rows.
[[nodiscard]] std::string why_not_runnable(const Plan& plan);

// The rows that the plan's last stage publishes.
[[nodiscard]] JobShape shape_of(const Plan& plan);

}  // namespace wmark
