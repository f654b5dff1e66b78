#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/dedupe_flags.hpp"
#include "cli/ledger_flags.hpp"
#include "cli/run_flags.hpp"
#include "cli/run_request.hpp"
#include "cli/shared_flags.hpp"
#include "core/sides.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

constexpr std::array<std::string_view, 7> kFlagsOfEachSide{
    "on", "event-time", "ingest-time", "amount", "id", "dedupe", "unnest"};

std::string flag_of_side(std::string_view flag, size_t side) {
  return std::string(kSideNames[side]).append("-").append(flag);
}

// What the flags say for one side: --right-amount stands in for --amount.
Arguments arguments_of_side(Arguments arguments, size_t side) {
  for (const std::string_view flag : kFlagsOfEachSide) {
    const std::string own = flag_of_side(flag, side);
    if (arguments.has(own)) arguments.flags[std::string(flag)] = arguments.all(own);
  }
  arguments.positionals = {arguments.positionals[side]};
  static_cast<void>(arguments.text("on"));
  return arguments;
}

JoinShape read_join_shape(const Arguments& arguments, const std::array<Arguments, 2>& sides) {
  const std::vector<std::string> bounds =
      arguments.has("between") ? arguments.list("between") : std::vector{arguments.text("between")};
  const auto least = parse_duration(bounds.front());
  const auto most = parse_duration(bounds.back());
  if (bounds.size() != 2 || !least || !most || least.value > most.value) {
    arguments.refuse("between",
                     "is not two durations, the lesser first, such as --between=-5s,10m");
  }
  JoinShape join{sides[0].list("on"),
                 least.value,
                 most.value,
                 arguments.has("outer"),
                 {arguments.list("left-fields"), arguments.list("right-fields")}};
  if (join.on.size() != sides[1].list("on").size())
    throw_usage("the two sides must be joined on as many fields");
  for (const std::string& field : join.on) {
    constexpr std::array kOwnKeys{"kind", "cause", "event_time", "amount",
                                  "left", "right", "pair",       "watermark"};
    if (std::ranges::find(kOwnKeys, field) != kOwnKeys.end()) {
      throw_usage("a join's rows have their own " + in_quotes(field) +
                  ", so it cannot be the left key");
    }
  }
  return join;
}

InputOptions read_side(const Arguments& arguments, const JoinShape& join, size_t side) {
  InputOptions input = read_stream_input(arguments);
  Projection& projection = input.files.read.projection;
  add_amount(arguments, projection);
  projection.numbers[0].is_expected = false;
  projection.add_identity(arguments.list("on"));
  std::vector<Field>& carried = projection.keys[projection.add_key(join.carried[side])];
  carried.insert(carried.begin(), {arguments.text("id", "id"), !arguments.has("id")});
  input.files.side = side;
  return input;
}

void run_join(const Arguments& arguments, Console& console) {
  if (arguments.positionals[0] == "-" && arguments.positionals[1] == "-")
    throw_usage("only one side can be stdin");
  const std::array sides{arguments_of_side(arguments, 0), arguments_of_side(arguments, 1)};
  StreamJob job;
  JobShape& shape = job.engine.shape;
  shape.make_join(read_join_shape(arguments, sides));
  shape.amount = sides[0].text("amount", "amount");
  if (arguments.has("tz")) shape.windows.zone = Zone(arguments.text("tz"));
  job.engine.id_column = 1;
  job.input = read_side(sides[0], *shape.join, 0);
  job.right_input = read_side(sides[1], *shape.join, 1);
  const auto dedupe_of = [&](size_t side, InputOptions& input) -> std::optional<DedupeSpec> {
    if (!sides[side].has("dedupe") && sides[1 - side].has("dedupe")) return std::nullopt;
    return read_dedupe_flags(sides[side], input.files.read.projection);
  };
  job.engine.dedupe = dedupe_of(0, job.input);
  job.engine.right_dedupe = dedupe_of(1, *job.right_input);
  if (job.input.reads_topics() && job.right_input->reads_topics() &&
      parse_kafka_address(job.input.sources[0].name).topic ==
          parse_kafka_address(job.right_input->sources[0].name).topic) {
    throw_usage("the two sides must be different topics, since offsets are kept by topic");
  }
  read_stream_flags(arguments, console, job);
  for (size_t side = 0; job.ledger && side < sides.size(); ++side) {
    const std::string& source = arguments.positionals[side];
    job.ledger->input_flags.emplace_back(kSideNames[side],
                                         is_kafka(source) ? source : recorded_name(source));
    for (const std::string_view flag : kFlagsOfEachSide) {
      const std::string own = flag_of_side(flag, side);
      for (const std::string& value : arguments.all(own))
        job.ledger->input_flags.emplace_back(own, value);
    }
  }
  run_and_summarize(std::move(job), arguments, console);
}

std::vector<FlagGroup> join_flags() {
  std::vector<FlagGroup> groups{
      {"Join",
       {{"on", "FIELDS",
         "Events pair up if these are equal, as 101 and 101.0 are. A null equals nothing."},
        {"between", "LEAST,MOST",
         "And if the right time minus the left lies in this closed range: --between=-5s,10m."},
        {"outer", "",
         "Also publish each left event that has no match, once none can come on time."},
        {"left-fields", "FIELDS",
         "Carry these into the rows, as text, beside the id, time and amount."},
        {"right-fields", "FIELDS", "The same for the right."},
        kZoneFlag}},
      {"For one side only",
       {{"left-on", "FIELDS", "As --on."},
        {"right-on", "FIELDS", "As --on."},
        {"left-event-time", "FIELD", "As --event-time."},
        {"right-event-time", "FIELD", "As --event-time."},
        {"left-ingest-time", "FIELD", "As --ingest-time."},
        {"right-ingest-time", "FIELD", "As --ingest-time."},
        {"left-amount", "FIELD", "As --amount."},
        {"right-amount", "FIELD", "As --amount."},
        {"left-id", "FIELD", "As --id."},
        {"right-id", "FIELD", "As --id."},
        {"left-dedupe", "FIELDS", "As --dedupe."},
        {"right-dedupe", "FIELDS", "As --dedupe."},
        {"left-unnest", "FIELD", "As --unnest."},
        {"right-unnest", "FIELD", "As --unnest."},
        {"right-late-out", "FILE", "As --late-out, which then takes only the left's events."}}},
      dedupe_flags()};
  for (FlagGroup group : stream_flags()) {
    std::erase_if(group.flags, [](const Flag& flag) {
      return flag.name.starts_with("partition") || flag.name == "restate-steps";
    });
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

Command join_command() {
  return {
      .name = "join",
      .summary = "Pair the events of two streams that are close in time",
      .positionals = {"LEFT", "RIGHT"},
      .description =
          "The two sides are partitions of one watermark, and an event is late if it is behind "
          "that. "
          "--on, --between and --lateness are required.",
      .example = "wm join orders.jsonl payments.jsonl --on order --between=0,10m --lateness 30s",
      .groups = join_flags(),
      .run = run_join};
}

}  // namespace wmark
