#pragma once

#include <functional>
#include <span>

#include "audit/stream_facts.hpp"
#include "engine/deduplicator.hpp"
#include "engine/watermark_tracker.hpp"
#include "input/input.hpp"
#include "job/bad_records.hpp"
#include "job/environment.hpp"

namespace wmark {

struct AuditJob {
  InputOptions input;
  BadRecordOptions bad_records;
  WatermarkSpec watermark;  // Silence is measured on ingest times.
  std::optional<DedupeSpec> dedupe;
  std::optional<size_t> cohort_column;  // Among a batch's keys.
  size_t memory_limit = ~size_t{0};     // For deduplicated ids and partitions.
  // Lets the deduplicator expire ids. By default any window can be corrected, so no id expires.
  Deduplicator::FirstChangeable first_changeable = [](Watermark) { return kNoTime; };
  bool ends_partitions = true;    // A file that ends stops holding the watermark.
  bool warns_of_future = false;   // Warn if a future event advances the watermark.
  bool refuses_disorder = false;  // For commands that give advice.

  // For one piece of a stream: the WatermarkTracker state that earlier pieces left, and the fields
  // that the other pieces had.
  std::string saved_tracker;
  std::vector<std::string> fields_seen;
};

// Takes events in arrival order, each with the watermark that the events before it made.
using AuditConsumer = std::function<void(const Events&, std::span<const Watermark>)>;

// Reads the input once, to its end.
StreamFacts run_audit(const AuditJob& job, const AuditConsumer& consumer,
                      const Environment& environment);

}  // namespace wmark
