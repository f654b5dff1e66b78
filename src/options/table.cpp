// The table of options: every command, and the name, value type and help of each option that it
// takes. Flags, TOML keys, Python keywords and C++ options are all looked up here.
#include <algorithm>

#include "options/command.hpp"
#include "options/readers.hpp"

namespace wmark {
namespace {

using Kind = ValueType::Kind;

constexpr ValueType kSwitch{Kind::none, ""};
constexpr ValueType kDuration{Kind::duration, "D"};
constexpr ValueType kDurationOrOff{Kind::duration, "D|off"};
constexpr ValueType kTime{Kind::time, "T"};
constexpr ValueType kField{Kind::field, "FIELD"};
constexpr ValueType kFields{Kind::fields, "FIELDS"};
constexpr ValueType kPath{Kind::path, "FILE"};
constexpr ValueType kCount{Kind::count, "N"};
constexpr ValueType kBytes{Kind::bytes, "SIZE"};
constexpr ValueType kShare{Kind::share, "SHARE"};
constexpr ValueType kZone{Kind::zone, "ZONE"};
constexpr ValueType kText{Kind::text, "TEXT"};

constexpr Option kSizeOption{"size", kDuration,
                             "The length of a window: 60, 250ms, 5m, 1h30m, 1d."};
constexpr Option kLatenessOption{"lateness", kDuration,
                                 "How far the watermark stays behind the newest event time."};
constexpr Option kSlideOption{"slide", kDuration, "Hopping windows: one starts every D."};
constexpr Option kStepOption{"step", kDuration,
                             "Cumulative windows: the total so far, every D, up to --size."};
constexpr Option kOffsetOption{"offset", kDuration, "Shift every window by D."};
constexpr Option kZoneOption{
    "tz", kZone,
    "Begin days at midnight in this zone, such as Europe/Berlin, and show times in it."};
constexpr std::string_view kTimeOptionsTitle =
    "Flags (T is RFC 3339, a date in the job's zone, epoch seconds, or a duration ago, such as 1d)";
constexpr Option kFromOption{"from", kTime, "Only windows that start at T or later."};
constexpr Option kToOption{"to", kTime, "Only windows that end by T."};
constexpr Option kWhereOption{
    "where", {Kind::assignment, "FIELD=VALUE"}, "Only these groups. It may repeat."};
constexpr Option kCohortOption{
    "by", {Kind::fields, "F,G"}, "Also give the figures of each cohort that these fields name."};
constexpr Option kTargetOption{"target", kShare,
                               "The share of events to keep on time (default: 99%)."};

std::vector<Option> kafka_options() {
  return {{"kafka-option",
           {Kind::assignment, "NAME=VALUE"},
           "A librdkafka setting for kafka://HOST:PORT/TOPIC. With group.id, offsets are mirrored "
           "to that group.",
           'X'},
          {"kafka-config", kPath, "The same, one a line. This is the place for passwords."},
          {"start", kTime, "Begin a topic at this record timestamp, unless a ledger has offsets."}};
}

std::vector<Option> kafka_job_options() {
  return {
      {"stop-at-end", kSwitch, "Read a topic only as far as it reaches now."},
      {"accept-gap", kSwitch,
       "Go on if a topic lost records or was replaced, and record that. Also gives up on rows that "
       "were too large to publish."},
      {"republish", kSwitch,
       "Send whatever makes the output topic equal to the ledger, as after a restore."}};
}

std::vector<Option> file_job_options() {
  return {
      {"follow", kSwitch, "Keep reading as files grow and are rotated."},
      {"rotated", kSwitch,
       "Take a file that may repeat or change counted records as new, and read it."},
      {"pass-over", kPath,
       "Where this file is unsure, or no input, take what it holds now as counted. May repeat."}};
}

OptionGroup input_options() {
  OptionGroup group{
      "Input (files, folders, topics, or - for stdin; JSON Lines, JSON, CSV, Parquet; gzip, zstd)",
      {{"event-time", kField,
        "When it happened (default: event_time). A dotted path reaches into objects."},
       {"ingest-time", kField, "When it arrived (default: ingest_time)."},
       {"amount", kField, "The quantity to add up (default: amount)."},
       {"id", kField, "Its identity, which a ledger keeps as evidence (default: id)."},
       {"optional", kFields,
        "Events may lack these, however many in a row, and files may lack their columns."},
       {"time-unit",
        {Kind::choice, "s|ms|us|ns|excel|ticks"},
        "The unit of times that are numbers (default: epoch, by magnitude). excel is a "
        "spreadsheet's serial days, and ticks are .NET's."},
       {"time-pattern",
        {Kind::text, "PATTERN"},
        "Read times by this strptime pattern: \"%d/%m/%Y %H:%M:%S\". May repeat."},
       {"input-tz", kZone, "The zone of times that name none (default: UTC; none with --tz)."},
       {"decimal-mark", {Kind::choice, "point|comma"}, "Settles numbers such as 1,234."},
       {"currency", {Kind::text, "SIGN"}, "An amount with another currency sign is a bad record."},
       {"quote",
        {Kind::choice, "double|backslash|none"},
        "How a CSV cell holds a quote (default: double, unless a cell seems to swallow rows)."},
       {"encoding",
        {Kind::text, "NAME"},
        "The files' encoding, such as windows-1252 or utf-16 (default: utf-8)."},
       {"unnest", kField,
        "The events are the elements of this array. The fields around it can be named too."},
       {"input-format",
        {Kind::choice, "jsonl|json|csv|tsv|parquet|arrow"},
        "How to read the input (default: by name and content). json is arrays, or objects on any "
        "lines."},
       {"order-by", kField,
        "Sort by this time or number first, for an export that lost its arrival order. Holds about "
        "80 bytes an event in memory, 16 more for each further field, and with --late-out the "
        "records."},
       {"keep-order", kSwitch, "Take file order as arrival order even if ingest times disagree."},
       {"on-bad",
        {Kind::choice, "stop|skip"},
        "What to do at a bad record (default: stop; a live job with a ledger skips the odd one, "
        "and stops at a long run)."},
       {"bad-out", kPath, "Skip bad records, and keep them here."},
       {"threads", kCount,
        "Decode and aggregate on N threads (default: the cores, up to 8). Results are the same."},
       {"block-bytes", kBytes, ""}}};
  std::ranges::move(kafka_options(), std::back_inserter(group.options));
  return group;
}

OptionGroup watermark_options() {
  return {"Watermark",
          {{"partition-by", kField,
            "Follow each value's progress apart; the slowest sets the watermark. With @file, files "
            "are the partitions and are read in step."},
           {"partitions",
            {Kind::list, "A,B"},
            "Partitions that hold the watermark even before they speak."},
           {"idle-timeout", kDurationOrOff,
            "A partition that is silent for D stops holding the watermark."},
           {"max-future", kDurationOrOff,
            "An event more than D ahead of its arrival or of the wall clock does not move the "
            "watermark (default: 5m; "
            "off in the six audit commands)."},
           {"advance",
            {Kind::choice, "event|file"},
            "Move the watermark after each event (the default) or each file."}}};
}

OptionGroup format_options_with(const Option& format) {
  return {"Output",
          {format,
           {"time-format",
            {Kind::choice, "epoch|iso"},
            "How to print times (default: epoch in JSON, iso in tables and CSV)."}}};
}

OptionGroup format_options() {
  return format_options_with(
      {"format",
       {Kind::choice, "json|table|csv"},
       "The default is a table on a terminal, and JSON elsewhere; for skew, watermark, "
       "windows, late, agg and close, always JSON."});
}

OptionGroup row_format_options() {
  return format_options_with(
      {"format",
       {Kind::choice, "json|table|csv|parquet"},
       "The default is a table on a terminal, CSV or Parquet in a file named "
       ".csv or .parquet, and JSON elsewhere. Parquet is for show, and for jobs "
       "that end and have no ledger."});
}

OptionGroup dedupe_options() {
  return {
      "Duplicates",
      {{"dedupe", kFields,
        "Count a repeat of these values as a duplicate, and otherwise ignore it. Holds about 40 "
        "bytes in memory for each recent event, and 3 for each older one."},
       {"dedupe-within", kDuration,
        "Remember a value until the watermark is D past it (default: for as long as its windows "
        "can change, and at least 24h)."},
       {"memory", kBytes,
        "Stop if open windows, partitions and remembered values need more (default: half of the "
        "machine's)."}}};
}

std::vector<OptionGroup> stream_options() {
  OptionGroup output = row_format_options();
  output.options.insert(
      output.options.begin(),
      {{"output", kPath,
        "Write rows here: a file, - for stdout, or kafka://HOST:PORT/TOPIC. With a ledger, rows "
        "are printed only if asked for.",
        'o'},
       {"emit",
        {Kind::choice, "changes|latest"},
        "changes writes each seal and correction as it happens (the default). latest writes each "
        "final row once, at the end of the input, as `wm show` would."},
       {"summary", kPath, "Write the closing summary here as JSON, with what each window missed."},
       {"listen",
        {Kind::text, "[HOST:]PORT"},
        "Serve /metrics, /healthz and the ledger's report; on loopback unless a host is given."}});
  OptionGroup watermark = watermark_options();
  watermark.options.insert(
      watermark.options.begin(),
      {kLatenessOption,
       {"replay", kSwitch,
        "Take the job's clock from ingest times, so that a recording behaves as "
        "it would have live."}});
  OptionGroup input = input_options();
  std::ranges::move(file_job_options(), std::back_inserter(input.options));
  std::ranges::move(kafka_job_options(), std::back_inserter(input.options));
  return {
      watermark,
      {"Late events",
       {{"policy",
         {Kind::choice, "update|drop|side"},
         "What late events do. update corrects the windows that they missed (the default); drop "
         "only counts them; side also writes them to --late-out."},
        {"horizon", kDuration, "Correct a window only until the watermark is D past its end."},
        {"restate-steps", kSwitch,
         "Correct every step of a cumulative period, and not only its total."},
        {"late-out", kPath,
         "Where events go that are set aside, as they were read; - is stdout."}}},
      {"Ledger",
       {{"ledger", kPath,
         "Keep rows and state in this SQLite file. Running again reads only what is new, and the "
         "end of input leaves windows open."},
        {"final", kSwitch,
         "At the end of input, seal every open window, except those of events ahead of the clock."},
        {"seal-through", kTime, "At the end of input, move the watermark to T."},
        {"reason", kText,
         "Why the settings differ from the last run's. A change of field or time flags needs it."},
        {"until", {Kind::time, "DATE"}, "Return to the previous lateness on this date."},
        {"commit-interval", kDuration,
         "How often to commit while reading files (default: 500ms). A live job commits each row at "
         "once."},
        {"cache-bytes", kBytes, ""}}},
      output,
      input};
}

std::vector<OptionGroup> run_options() {
  std::vector<OptionGroup> groups{
      {"Windows",
       {kSizeOption,
        kSlideOption,
        kStepOption,
        {"gap", kDuration, "Sessions: a group's events no further apart than D share a window."},
        kOffsetOption,
        kZoneOption}},
      {"Values (every row has events and amount; these may repeat)",
       {{"by", kFields, "Group by these fields."},
        {"sum", kField, "Add sum_FIELD."},
        {"min", kField, "Add min_FIELD."},
        {"max", kField, "Add max_FIELD."},
        {"avg", kField, "Add avg_FIELD."},
        {"distinct", kField,
         "Add distinct_FIELD, which is exact, and holds each value of an open window in memory."}}},
      dedupe_options()};
  std::ranges::move(stream_options(), std::back_inserter(groups));
  return groups;
}

std::vector<OptionGroup> join_options() {
  std::vector<OptionGroup> groups{
      {"Join",
       {{"on", kFields,
         "Events pair up if these are equal, as 101 and 101.0 are. A null equals nothing."},
        {"between",
         {Kind::list, "LEAST,MOST"},
         "And if the right time minus the left lies in this closed range: --between=-5s,10m."},
        {"outer", kSwitch,
         "Also publish each left event that has no match, once none can come on time."},
        {"left-fields", kFields,
         "Carry these into the rows, as text, beside the id, time and amount."},
        {"right-fields", kFields, "The same for the right."},
        kZoneOption}},
      {"For one side only",
       {{"left-on", kFields, "As --on."},
        {"right-on", kFields, "As --on."},
        {"left-event-time", kField, "As --event-time."},
        {"right-event-time", kField, "As --event-time."},
        {"left-ingest-time", kField, "As --ingest-time."},
        {"right-ingest-time", kField, "As --ingest-time."},
        {"left-amount", kField, "As --amount."},
        {"right-amount", kField, "As --amount."},
        {"left-id", kField, "As --id."},
        {"right-id", kField, "As --id."},
        {"left-dedupe", kFields, "As --dedupe."},
        {"right-dedupe", kFields, "As --dedupe."},
        {"left-unnest", kField, "As --unnest."},
        {"right-unnest", kField, "As --unnest."},
        {"right-late-out", kPath, "As --late-out, which then takes only the left's events."}}},
      dedupe_options()};
  for (OptionGroup group : stream_options()) {
    std::erase_if(group.options, [](const Option& flag) {
      return flag.name.starts_with("partition") || flag.name == "restate-steps";
    });
    groups.push_back(std::move(group));
  }
  return groups;
}

std::vector<OptionGroup> audit_options() {
  return {{"Windows",
           {kSizeOption,
            kLatenessOption,
            {"policy",
             {Kind::choice, "drop|update"},
             "For agg: late events update their window (the default), or drop."},
            kOffsetOption,
            kZoneOption}},
          format_options(),
          input_options(),
          watermark_options(),
          dedupe_options()};
}

std::vector<OptionGroup> cohort_audit_options() {
  std::vector<OptionGroup> groups = audit_options();
  groups.insert(groups.begin() + 1, {"Cohorts", {kCohortOption}});
  return groups;
}

OptionGroup show_output_options() {
  OptionGroup group = row_format_options();
  // Not --output: a job's config file serves `show` too, which must not replace the job's rows.
  group.options.insert(group.options.begin(), {"save", kPath, "Write the rows to this file.", 'o'});
  return group;
}

template <AuditKind Which>
Invocation read_audit_of(const Arguments& arguments, const Console& console) {
  return read_audit(Which, arguments, console);
}

Command run_command() {
  return {
      .name = "run",
      .summary = "Run a streaming job: publish each window once, and correct it for late events",
      .positionals = {"SOURCE..."},
      .description =
          "--lateness is required, and --size or --gap; `wm tune` recommends a lateness.",
      .example =
          "wm run events.jsonl --size 10m --lateness 30s --by region\n"
          "wm run events.jsonl --size 1d --step 1m --lateness 30s --distinct user \\\n"
          "    --ledger visitors.db",
      .groups = run_options(),
      .read = read_run};
}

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
      .groups = join_options(),
      .read = read_join};
}

Command show_command() {
  return {.name = "show",
          .summary = "Print a ledger's numbers, as they are or as they were",
          .positionals = {"LEDGER"},
          .description = "Rows have the shape of those of `wm run`, with when each was published.",
          .example = "wm show job.db --from 2026-01-01 --to 2026-01-02 --as-of 2026-01-02T06:00Z",
          .groups = {{kTimeOptionsTitle,
                      {{"view",
                        {Kind::choice, "latest|sealed|corrections|missed|open"},
                        "Which rows to print (default: latest)."},
                       {"as-of", kTime, "Only what had been published by T, on the job's clock."},
                       kFromOption,
                       kToOption,
                       kWhereOption}},
                     show_output_options()},
          .read = read_show};
}

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Say why a published number changed",
      .positionals = {"LEDGER"},
      .description =
          "For each window that changed: before, plus late events, plus backfills, equals after.",
      .example =
          "wm explain job.db --since 1d\n"
          "wm explain job.db --from 2026-01-01T00:00Z --to 2026-01-01T01:00Z --events",
      .groups = {{kTimeOptionsTitle,
                  {{"since", kTime,
                    "Compare with what had been published by T (default: each window's seal)."},
                   {"until", kTime, "Leave out what was published after T."},
                   kFromOption,
                   kToOption,
                   kWhereOption,
                   {"value",
                    {Kind::text, "NAME"},
                    "The count or sum to rank by and to show in a table (default: the first "
                    "distinct count or sum, else the amount)."},
                   {"events", kSwitch, "List the late events too."}}},
                 format_options()},
      .read = read_explain};
}

Command backfill_command() {
  OptionGroup input = input_options();
  input.options.push_back(
      {"rotated", kSwitch, "Count all the files, even if some look like versions of one."});
  input.title = "Input (field and time flags default to those of the job's last run)";
  return {
      .name = "backfill",
      .summary = "Recount sealed windows from corrected files",
      .positionals = {"LEDGER", "FILE..."},
      .description =
          "The files must hold every event of the range. Differences become corrections with "
          "the cause "
          "backfill. The range's groups, distinct values and ids are held in memory. --from, "
          "--to and --reason are required.",
      .example =
          "wm backfill job.db events.jsonl --from 2026-01-01T00:00Z \\\n"
          "    --to 2026-01-01T01:00Z --reason \"refunds were missing\" --dry-run",
      .groups = {{kTimeOptionsTitle,
                  {kFromOption,
                   kToOption,
                   {"reason", kText, "Why; `wm explain` repeats it."},
                   {"dry-run", kSwitch, "Show the differences, and change nothing."},
                   {"yes", kSwitch,
                    "Go ahead even where a window would be emptied, or a counted file left out."}}},
                 format_options(),
                 input},
      .read = read_backfill};
}

Command status_command() {
  return {
      .name = "status",
      .summary = "Say where a job's watermark is, what holds it, and how much is late",
      .positionals = {"LEDGER"},
      .description = "It reads the last commit, so it works while the job runs.",
      .example = "wm status job.db\nwm status job.db --check --max-late 50%",
      .groups = {{"Checks",
                  {{"check", kSwitch,
                    "Exit 5 on a problem: a limit below is passed, a recent record was bad, a "
                    "file is held back, a field has vanished, rows cannot be published, or "
                    "the job died or stopped committing. Off a terminal, print only problems."},
                   {"max-lag", kDuration, "How far the watermark may be behind the job's clock."},
                   {"max-late", kShare,
                    "How much may be late, overall or in one group: 2% or 0.02."},
                   {"recent", kDuration, "How far back these look (default: 1h)."}}},
                 format_options()},
      .read = read_status};
}

Command sources_command() {
  return {
      .name = "sources",
      .summary = "List a job's files and partitions: how far each was read, and why not further",
      .positionals = {"LEDGER"},
      .description =
          "A position is in bytes of records for a file, rows for a table, and offsets for a "
          "partition. It reads the last commit, so it works while the job runs.",
      .example = "wm sources job.db",
      .groups = {format_options()},
      .read = read_sources};
}

Command verify_command() {
  return {.name = "verify",
          .summary = "Check that a ledger's books balance",
          .positionals = {"LEDGER"},
          .description =
              "It reads everything: each row against its checksum, sealed plus corrections against "
              "latest, and the counters against both. It exits 5 if anything is amiss.",
          .example = "wm verify job.db",
          .groups = {format_options()},
          .read = read_verify};
}

Command skew_command() {
  return {.name = "skew",
          .summary = "Measure how long events take to arrive, and how many are out of order",
          .positionals = {"FILE..."},
          .description = "Lag is ingest time minus event time. Percentiles are exact.",
          .example = "wm skew events.jsonl",
          .groups = cohort_audit_options(),
          .read = read_audit_of<AuditKind::skew>};
}

Command watermark_command() {
  return {.name = "watermark",
          .summary = "Show where the watermark ends, and how often it moved",
          .positionals = {"FILE..."},
          .description = "It is the newest event time so far, less --lateness, which is required.",
          .example = "wm watermark events.jsonl --lateness 30s",
          .groups = audit_options(),
          .read = read_audit_of<AuditKind::watermark>};
}

Command windows_command() {
  return {.name = "windows",
          .summary = "Count and add up the events of each window, late or not",
          .positionals = {"FILE..."},
          .description = "--size is required.",
          .example = "wm windows events.jsonl --size 10m --format table",
          .groups = audit_options(),
          .read = read_audit_of<AuditKind::windows>};
}

Command late_command() {
  return {.name = "late",
          .summary = "Count the events that came after their window had sealed",
          .positionals = {"FILE..."},
          .description = "--size and --lateness are required.",
          .example = "wm late events.jsonl --size 10m --lateness 30s",
          .groups = cohort_audit_options(),
          .read = read_audit_of<AuditKind::late>};
}

Command agg_command() {
  return {.name = "agg",
          .summary = "Total each window, with late events dropped or added",
          .positionals = {"FILE..."},
          .description = "--size and --lateness are required.",
          .example = "wm agg events.jsonl --size 10m --lateness 30s --policy drop",
          .groups = audit_options(),
          .read = read_audit_of<AuditKind::agg>};
}

Command close_command() {
  return {
      .name = "close",
      .summary = "Show each window's sealed value, its corrections and its final value",
      .positionals = {"FILE..."},
      .description = "Sealed plus corrections equals final. --size and --lateness are required.",
      .example = "wm close events.jsonl --size 10m --lateness 30s --format table",
      .groups = audit_options(),
      .read = read_audit_of<AuditKind::close>};
}

Command tune_command() {
  return {
      .name = "tune",
      .summary = "Choose the lateness: what each one would cost, from one reading",
      .positionals = {"FILE..."},
      .description =
          "It advises the least lateness that keeps the target share of events on time. "
          "--size is required. Memory follows the number of different lags, windows and "
          "cohorts; events that may be late wait in a temporary file, at 32 bytes each.",
      .example = "wm tune events.jsonl --size 1m --target 99.5% --by region --current 30s",
      .groups = {{"Advice",
                  {kTargetOption,
                   kCohortOption,
                   {"current", kDuration, "Also show what this lateness, today's, loses."}}},
                 {"Windows", {kSizeOption, kSlideOption, kStepOption, kOffsetOption, kZoneOption}},
                 format_options(),
                 input_options(),
                 watermark_options()},
      .read = read_tune};
}

Command report_command() {
  return {
      .name = "report",
      .summary = "Write a report on a stream or a ledger, as JSON, Markdown and HTML",
      .positionals = {"FILE..."},
      .description =
          "It writes watermark_report.json, .md and .html. For events, --size is required, and the "
          "lateness defaults to what tune advises, but at least 1s. Given a ledger instead, it "
          "reports on that job, with the job's own settings.",
      .example = "wm report events.jsonl --size 1m --by region --out report",
      .groups = {{"Report",
                  {{"out",
                    {Kind::path, "DIR"},
                    "Write the files here (default: the current folder).",
                    'o'},
                   {"lang", {Kind::choice, "en|ko"}, "English (the default) or Korean."},
                   {"format", {Kind::choice, "json|table"}, "Print the JSON, or the finding."},
                   kTargetOption,
                   kCohortOption}},
                 {"Windows",
                  {kSizeOption,
                   kLatenessOption,
                   {"policy",
                    {Kind::choice, "update|drop|side"},
                    "What late events do (default: update)."},
                   kOffsetOption,
                   kZoneOption}},
                 input_options(),
                 watermark_options()},
      .read = read_report};
}

Command gen_command() {
  return {.name = "gen",
          .summary = "Write a sample stream",
          .positionals = {},
          .description =
              "It is JSON Lines in arrival order, from 1 January 2026, and the same for the same "
              "flags. Most lags are seconds, some minutes, and region south is much slower.",
          .example = "wm gen --events 100000 --span 2d -o sample.jsonl",
          .groups = {{"Flags",
                      {{"events", kCount, "How many events (default: 5000)."},
                       {"seed", kCount, "Another seed gives another stream (default: 1)."},
                       {"keys", kCount, "How many keys (default: 5)."},
                       {"users", kCount, "How many users (default: a tenth of the events)."},
                       {"span", kDuration, "The time that the stream covers (default: 2h)."},
                       {"output", kPath, "Write here, and not to stdout.", 'o'}}}},
          .read = read_gen};
}

Command completions_command() {
  return {.name = "completions",
          .summary = "Print a script that completes commands and flags",
          .positionals = {"SHELL"},
          .description = "The shell is bash, zsh or fish.",
          .example = "wm completions bash > wm.bash"};
}

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .description = "Read it with `wm manual | man -l -`.",
          .example = "wm manual > wm.1"};
}

}  // namespace

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands{
      run_command(),          //
      join_command(),         //
      show_command(),         //
      explain_command(),      //
      backfill_command(),     //
      status_command(),       //
      sources_command(),      //
      verify_command(),       //
      skew_command(),         //
      watermark_command(),    //
      windows_command(),      //
      late_command(),         //
      agg_command(),          //
      close_command(),        //
      tune_command(),         //
      report_command(),       //
      gen_command(),          //
      completions_command(),  //
      manual_command(),       //
  };
  return kCommands;
}

}  // namespace wmark
