// Which options a fed job and a job on Spark can honour.
#include "options/config_file.hpp"
#include "options/readers.hpp"
#include "spread/pieces.hpp"

namespace wmark {

StreamJob read_fed_job(Arguments arguments, const Console& console) {
  if (!arguments.positionals.empty()) throw_usage("a Job takes only flags");
  const Command& run = command_named("run");
  arguments.example = run.first_example();
  add_config_file(run, arguments);
  arguments.positionals.clear();  // The file may name the sources of `wm run`.
  for (const char* name :
       {"ledger", "output", "summary", "late-out", "bad-out", "follow", "order-by", "listen"}) {
    if (arguments.has(name)) throw_usage(std::string("a Job has no --") + name + "; use run");
  }
  StreamJob job = read_run_job(arguments, console);
  if (job.style.is_parquet)
    throw_usage("a Job gives its rows as they come, so not as Parquet; use run");
  if (job.emits_latest)
    throw_usage("a Job gives its rows as they come, so it has no --emit latest; use run");
  if (job.plan.watermark.idle_timeout && !job.plan.watermark.replays)
    throw_usage("a Job cannot tell silence from a busy caller, so --idle-timeout needs --replay");
  return job;
}

Invocation read_spread(const Command& command, Arguments arguments, const Console& console) {
  if (command.read == nullptr) throw_usage(std::string(command.name) + " cannot be spread");
  complete_arguments(command, arguments);
  const auto refuse = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const std::string name : names) {
      if (arguments.has(name))
        throw_usage("--" + name + " cannot be spread over machines: " + reason);
    }
  };
  if (arguments.text("idle-timeout", "off") != "off") {
    refuse({"idle-timeout"},
           "silence depends on the gap between each arrival and the next, and a piece is told only "
           "how far the pieces before it came");
  }
  if (arguments.text("emit", "") == "latest") {
    throw_usage(
        "--emit latest cannot be spread over machines; each window and group has at most one "
        "correction there, so take its row with the greatest revision");
  }
  refuse({"dedupe"}, "a piece would have to know every value in the pieces before it");
  refuse({"gap"}, "sessions have no fixed windows to divide the work by");
  refuse({"replay", "follow", "listen"}, "there is no one clock");
  refuse({"order-by"}, "pieces are in arrival order already; give a DataFrame and its order");
  refuse({"ledger", "output", "summary", "late-out", "bad-out", "memory"},
         "it belongs to one machine");
  Invocation invocation = command.read(arguments, console);
  const AuditJob reading = reading_of(invocation.request);
  if (reading.input.files_are_partitions)
    refuse({"partition-by"}, "with @file the files are read in step, and not one after another");
  if (reading.watermark.advances_by_file)
    refuse({"advance"}, "the result would depend on the pieces");
  return invocation;
}

}  // namespace wmark
