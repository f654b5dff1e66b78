#pragma once

#include "cli/command.hpp"

namespace wmark {

[[nodiscard]] Command skew_command();
[[nodiscard]] Command watermark_command();
[[nodiscard]] Command windows_command();
[[nodiscard]] Command late_command();
[[nodiscard]] Command agg_command();
[[nodiscard]] Command close_command();
[[nodiscard]] Command tune_command();
[[nodiscard]] Command report_command();
[[nodiscard]] Command run_command();
[[nodiscard]] Command join_command();
[[nodiscard]] Command show_command();
[[nodiscard]] Command explain_command();
[[nodiscard]] Command backfill_command();
[[nodiscard]] Command status_command();
[[nodiscard]] Command sources_command();
[[nodiscard]] Command verify_command();
[[nodiscard]] Command gen_command();
[[nodiscard]] Command completions_command();
[[nodiscard]] Command manual_command();

}  // namespace wmark
