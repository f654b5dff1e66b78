#pragma once

#include "cli/command.hpp"
#include "cli/input_flags.hpp"
#include "engine/watermark_tracker.hpp"
#include "engine/windowing.hpp"
#include "output/style.hpp"

// Flags that several commands take, each group with the function that reads it.
namespace wmark {

inline constexpr Flag kSizeFlag{"size", "D", "The length of a window: 60, 250ms, 5m, 1h30m, 1d."};
inline constexpr Flag kLatenessFlag{"lateness", "D",
                                    "How far the watermark stays behind the newest event time."};
inline constexpr Flag kSlideFlag{"slide", "D", "Hopping windows: one starts every D."};
inline constexpr Flag kStepFlag{"step", "D",
                                "Cumulative windows: the total so far, every D, up to --size."};
inline constexpr Flag kOffsetFlag{"offset", "D", "Shift every window by D."};
inline constexpr Flag kZoneFlag{
    "tz", "ZONE",
    "Begin days at midnight in this zone, such as Europe/Berlin, and show times in it."};

[[nodiscard]] WindowSpec read_window_flags(const Arguments& arguments);

[[nodiscard]] FlagGroup watermark_flags();
// Adds what the watermark needs to `input`. The lateness is left at zero.
[[nodiscard]] WatermarkSpec read_watermark_flags(const Arguments& arguments, InputOptions& input,
                                                 std::optional<Duration> default_max_future);

[[nodiscard]] FlagGroup format_flags();
[[nodiscard]] FlagGroup format_flags_with(const Flag& format);
[[nodiscard]] Style read_format_flags(const Arguments& arguments, const Output& out,
                                      OutputFormat on_terminal,
                                      OutputFormat elsewhere = OutputFormat::json);

}  // namespace wmark
