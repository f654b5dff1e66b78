#include "spread/piece_job.hpp"

#include <algorithm>

#include "cli/parser.hpp"
#include "cli/program.hpp"
#include "cli/run_request.hpp"

namespace wmark {
namespace {

Arguments spread_arguments(const Words& words) {
  const auto command = std::ranges::find(all_commands(), words.at(0), &Command::name);
  if (command == all_commands().end()) throw_usage(words[0] + " is not a command");
  return parse_arguments(*command, {words.begin() + 1, words.end()});
}

// Leaves a command before it prints.
class AuditVisited : public std::exception {};

}  // namespace

void visit_audit(
    const Words& words, const Console& console,
    const std::function<void(const AuditJob&, const AuditConsumer&, const AuditTally&)>& visit) {
  Console diverted = console;
  diverted.environment.divert_audit = [&](const AuditJob& job, const AuditConsumer& consumer,
                                          const AuditTally& tally) -> StreamFacts {
    visit(job, consumer, tally);
    throw AuditVisited();
  };
  try {
    execute(words, diverted);
  } catch (const AuditVisited&) {
    return;
  }
  throw_usage(words[0] + " cannot be spread");
}

StreamJob stream_job_of(const Words& words, const Console& console) {
  return read_run_flags(spread_arguments(words), console);
}

AuditJob reading_of(const Words& words, const Console& console) {
  if (words.at(0) == "run") {
    const StreamJob job = stream_job_of(words, console);
    return {job.input, job.bad_records, job.engine.watermark};
  }
  AuditJob reading;
  visit_audit(words, console,
              [&](const AuditJob& job, const auto&, const auto&) { reading = job; });
  return reading;
}

void check_spreadable(const Words& words, Console& console) {
  const Arguments arguments = spread_arguments(words);
  const auto refuse = [&](std::initializer_list<const char*> flags, const char* reason) {
    for (const std::string flag : flags) {
      if (arguments.has(flag))
        throw_usage("--" + flag + " cannot be spread over machines: " + reason);
    }
  };
  if (arguments.text("idle-timeout", "off") != "off") {
    refuse({"idle-timeout"},
           "silence depends on the gap between each arrival and the next, and a piece is told only "
           "how far the pieces before it came");
  }
  refuse({"dedupe"}, "a piece would have to know every value in the pieces before it");
  refuse({"gap"}, "sessions have no fixed windows to divide the work by");
  refuse({"replay", "follow", "listen"}, "there is no one clock");
  refuse({"order-by"}, "pieces are in arrival order already; give a DataFrame and its order");
  refuse({"ledger", "output", "summary", "late-out", "bad-out", "memory"},
         "it belongs to one machine");
  const AuditJob job = reading_of(words, console);
  if (job.input.files_are_partitions) {
    refuse({"partition-by"}, "with @file the files are read in step, and not one after another");
  }
  if (job.watermark.advances_by_file) refuse({"advance"}, "the result would depend on the pieces");
}

PieceStart::PieceStart(std::string_view saved) {
  SerialReader in(saved);
  events = in.integer();
  newest = in.integer();
  tracker = in.text();
  while (!in.done()) fields_seen.emplace_back(in.text());
}

StreamFacts PieceStart::read(AuditJob job, const AuditConsumer& consumer,
                             const Environment& environment) const {
  job.saved_tracker = tracker;
  job.fields_seen = fields_seen;
  const StreamFacts facts = run_audit(job, consumer, environment);
  if (facts.events != events) {
    throw Error(ErrorKind::bad_data,
                job.input.sources[0].name + " changed between its two readings");
  }
  return facts;
}

}  // namespace wmark
