#pragma once

#include <optional>
#include <vector>

#include "engine/engine.hpp"
#include "ledger/records.hpp"

namespace wmark {

struct RunSettings {
  Settings settings;  // In force when the run begins.
  LatenessExpiry expiry;
  bool is_change = false;
};

// Compares what a run asks for with a ledger's history. A command whose `until` has already run out
// gets the lateness that the job returned to, so cron can go on calling it.
[[nodiscard]] RunSettings settle_settings(const EngineSpec& asked, std::optional<Time> until,
                                          const std::vector<SettingsRecord>& history);

}  // namespace wmark
