#include "embed/fed_flags.hpp"

#include "cli/commands/commands.hpp"
#include "cli/parser.hpp"
#include "cli/run_request.hpp"

namespace wmark {

StreamJob read_fed_job(std::vector<std::string> flags, const Console& console) {
  flags.emplace_back(kFedTableName);
  const Arguments arguments = parse_arguments(run_command(), std::move(flags));
  for (const char* flag : {"ledger", "output", "summary", "late-out", "bad-out", "follow",
                           "order-by", "memory", "listen"}) {
    if (arguments.has(flag)) throw_usage(std::string("a Job has no --") + flag + "; use run");
  }
  StreamJob job = read_run_flags(arguments, console);
  if (job.style.is_parquet)
    throw_usage("a Job gives its rows as they come, so not as Parquet; use run");
  if (job.input.sources.size() > 1) throw_usage("a Job takes only flags");
  if (job.engine.watermark.idle_timeout && !job.engine.replays) {
    throw_usage("a Job cannot tell silence from a busy caller, so --idle-timeout needs --replay");
  }
  return job;
}

}  // namespace wmark
