#include "job/run_settings.hpp"

#include <algorithm>

namespace wmark {

RunSettings settle_settings(const EngineSpec& asked, std::optional<Time> until,
                            const std::vector<SettingsRecord>& history) {
  const WatermarkSpec& watermark = asked.watermark;
  RunSettings settled{{watermark.lateness, asked.policy, asked.horizon, watermark.idle_timeout,
                       watermark.max_future, until}};
  if (until) {
    const auto lasting =
        std::find_if(history.rbegin(), history.rend(),
                     [](const SettingsRecord& change) { return !change.settings.until; });
    if (lasting == history.rend() || lasting->settings.lateness >= watermark.lateness) {
      throw Error(ErrorKind::usage,
                  "--until needs a --lateness above the one that the ledger has, to return to");
    }
    const bool was_in_force = std::ranges::any_of(history, [&](const SettingsRecord& change) {
      return change.settings.until == until && change.settings.lateness == watermark.lateness;
    });
    if (was_in_force && lasting == history.rbegin() && lasting->changed_at >= *until) {
      settled.settings.lateness = lasting->settings.lateness;
      settled.settings.until.reset();
    } else {
      settled.expiry = {*until, lasting->settings.lateness};
    }
  }
  settled.is_change = history.empty() || history.back().settings != settled.settings;
  return settled;
}

}  // namespace wmark
