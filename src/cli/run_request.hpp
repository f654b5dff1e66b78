#pragma once

#include "cli/command.hpp"
#include "job/stream_job.hpp"

namespace wmark {

[[nodiscard]] StreamJob read_run_flags(const Arguments& arguments, const Console& console);

// What `run` and `join` share. `read_stream_flags` completes a job that has its shape and inputs.
[[nodiscard]] InputOptions read_stream_input(const Arguments& arguments);
void read_stream_flags(const Arguments& arguments, const Console& console, StreamJob& job);
void run_and_summarize(StreamJob job, const Arguments& arguments, Console& console);

}  // namespace wmark
