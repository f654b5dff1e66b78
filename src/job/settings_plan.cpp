#include "job/settings_plan.hpp"

#include <algorithm>

namespace wmark {

SettingsPlan plan_settings(const EngineSpec& asked, std::optional<Time> until,
                           const std::vector<SettingsRecord>& history) {
  const WatermarkSpec& watermark = asked.watermark;
  SettingsPlan plan{{watermark.lateness, asked.policy, asked.horizon, watermark.idle_timeout,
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
      plan.settings.lateness = lasting->settings.lateness;
      plan.settings.until.reset();
    } else {
      plan.expiry = {*until, lasting->settings.lateness};
    }
  }
  plan.is_change = history.empty() || history.back().settings != plan.settings;
  return plan;
}

}  // namespace wmark
