#pragma once

#include "options/invocation.hpp"

// From a command's arguments to its typed request. These are the `read` members of the table.
namespace wmark {

[[nodiscard]] Invocation read_run(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_join(const Arguments& arguments, const Console& console);
// The job of `read_run`, compiled.
[[nodiscard]] StreamJob read_run_job(const Arguments& arguments, const Console& console);

[[nodiscard]] Invocation read_audit(AuditKind kind, const Arguments& arguments,
                                    const Console& console);
[[nodiscard]] Invocation read_tune(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_report(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_gen(const Arguments& arguments, const Console& console);

[[nodiscard]] Invocation read_show(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_explain(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_backfill(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_status(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_sources(const Arguments& arguments, const Console& console);
[[nodiscard]] Invocation read_verify(const Arguments& arguments, const Console& console);

}  // namespace wmark
