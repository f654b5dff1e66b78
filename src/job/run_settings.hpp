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

// Compares a run's requested settings with the ledger's history. If `until` has passed, the run
// gets the lateness that the job reverted to, so cron can keep running the same command.
[[nodiscard]] RunSettings settle_settings(const EngineSpec& asked, std::optional<Time> until,
                                          const std::vector<SettingsRecord>& history);

}  // namespace wmark
