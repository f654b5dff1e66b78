#pragma once

#include <functional>
#include <span>

#include "audit/stream_facts.hpp"
#include "engine/watermark_tracker.hpp"
#include "input/input.hpp"
#include "job/bad_records.hpp"
#include "job/environment.hpp"

namespace wmark {

struct AuditJob {
  InputOptions input;
  BadRecordOptions bad_records;
  WatermarkSpec watermark;        // Silence is measured on ingest times.
  bool warns_of_future = false;   // If an unguarded event from the future moves the watermark.
  bool refuses_disorder = false;  // For commands that give advice.
};

// Takes events in arrival order, each with the watermark that the events before it made.
using AuditConsumer = std::function<void(const Events&, std::span<const Watermark>)>;

// Reads the input once, to its end.
StreamFacts run_audit(const AuditJob& job, const AuditConsumer& consumer,
                      const Environment& environment);

}  // namespace wmark
