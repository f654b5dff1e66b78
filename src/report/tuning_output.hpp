#pragma once

#include <string>

#include "audit/tuning.hpp"
#include "output/output.hpp"
#include "output/style.hpp"

// What `wm tune` prints. `command` is the `wm run` command that follows the advice.
namespace wmark {

// The stream is shown in this many periods at most.
inline constexpr size_t kMostTuningPeriods = 60;

void write_tuning_json(const Tuning& tuning, const std::string& command, const Style& style,
                       Output& out);
void write_tuning_csv(const Tuning& tuning, const Style& style, Output& out);
void draw_tuning(const Tuning& tuning, const std::string& command, const Style& style, Output& out);

// The Flink watermark strategy that seals windows by the same rule.
[[nodiscard]] std::string flink_setting(Duration lateness);

}  // namespace wmark
