#include "cli/commands/commands.hpp"
#include "cli/row_flags.hpp"
#include "gen/sample_stream.hpp"

namespace wmark {
namespace {

void run_gen(const Arguments& arguments, Console& console) {
  SampleSpec spec;
  spec.events = arguments.integer("events", 0, spec.events);
  spec.seed = arguments.integer("seed", 0, spec.seed);
  spec.keys = arguments.integer("keys", 1, spec.keys);
  spec.users = arguments.integer("users", 1, spec.events / 10 + 1);
  spec.span = arguments.duration("span", Arguments::Least::above_zero, spec.span);
  if (arguments.text("output", "-") == "-") {
    write_sample_stream(spec, console.out);
    return;
  }
  check_names_plain_text(arguments.text("output"));
  Output file(arguments.text("output"));
  write_sample_stream(spec, file);
  file.flush();
}

}  // namespace

Command gen_command() {
  return {.name = "gen",
          .summary = "Write a sample stream",
          .positionals = {},
          .description =
              "It is JSON Lines in arrival order, from 1 January 2026, and the same for the same "
              "flags. Most lags are seconds, some minutes, and region south is much slower.",
          .example = "wm gen --events 100000 --span 2d -o sample.jsonl",
          .groups = {{"Flags",
                      {{"events", "N", "How many events (default: 5000)."},
                       {"seed", "N", "Another seed gives another stream (default: 1)."},
                       {"keys", "N", "How many keys (default: 5)."},
                       {"users", "N", "How many users (default: a tenth of the events)."},
                       {"span", "D", "The time that the stream covers (default: 2h)."},
                       {"output", "FILE", "Write here, and not to stdout.", 'o'}}}},
          .run = run_gen};
}

}  // namespace wmark
