#include "cli/input_flags.hpp"

#include <sched.h>

#include <algorithm>

#include "cli/kafka_flags.hpp"
#include "cli/row_flags.hpp"
#include "input/bytes/recoded_bytes.hpp"

namespace wmark {
namespace {

// More threads than this only wait for the one that reads.
constexpr int kMostDefaultThreads = 8;
constexpr int64_t kMostThreads = 256;

int64_t default_threads() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostDefaultThreads;
  return std::min(CPU_COUNT(&allowed), kMostDefaultThreads);
}

Field field_flag(const Arguments& arguments, std::string_view flag, std::string_view fallback) {
  return {arguments.text(flag, fallback), !arguments.has(flag)};
}

TimeSyntax read_time_syntax(const Arguments& arguments) {
  TimeSyntax syntax;
  syntax.unit = arguments.choice<TimeUnit>("time-unit",
                                           {{"s", TimeUnit::seconds},
                                            {"ms", TimeUnit::milliseconds},
                                            {"us", TimeUnit::microseconds},
                                            {"ns", TimeUnit::nanoseconds},
                                            {"excel", TimeUnit::excel},
                                            {"ticks", TimeUnit::ticks}},
                                           TimeUnit::by_magnitude);
  for (const std::string& pattern : arguments.all("time-pattern"))
    syntax.patterns.emplace_back(pattern);
  if (arguments.has("tz")) syntax.zone.reset();
  if (arguments.has("input-tz")) syntax.zone = Zone(arguments.text("input-tz"));
  return syntax;
}

}  // namespace

FlagGroup input_flags() {
  FlagGroup group{
      "Input (files, folders, topics, or - for stdin; JSON Lines, JSON, CSV, Parquet; gzip, zstd)",
      {{"event-time", "FIELD",
        "When it happened (default: event_time). A dotted path reaches into objects."},
       {"ingest-time", "FIELD", "When it arrived (default: ingest_time)."},
       {"amount", "FIELD", "The quantity to add up (default: amount)."},
       {"id", "FIELD", "Its identity, which a ledger keeps as evidence (default: id)."},
       {"optional", "FIELDS",
        "Events may lack these, however many in a row, and files may lack their columns."},
       {"time-unit", "s|ms|us|ns|excel|ticks",
        "The unit of times that are numbers (default: epoch, by magnitude). excel is a "
        "spreadsheet's serial days, and ticks are .NET's."},
       {"time-pattern", "PATTERN",
        "Read times by this strptime pattern: \"%d/%m/%Y %H:%M:%S\". May repeat."},
       {"input-tz", "ZONE", "The zone of times that name none (default: UTC; none with --tz)."},
       {"decimal-mark", "point|comma", "Settles numbers such as 1,234."},
       {"currency", "SIGN", "An amount with another currency sign is a bad record."},
       {"quote", "double|backslash|none",
        "How a CSV cell holds a quote (default: double, unless a cell seems to swallow rows)."},
       {"encoding", "NAME",
        "The files' encoding, such as windows-1252 or utf-16 (default: utf-8)."},
       {"unnest", "FIELD",
        "The events are the elements of this array. The fields around it can be named too."},
       {"input-format", "jsonl|json|csv|tsv|parquet|arrow",
        "How to read the input (default: by name and content). json is arrays, or objects on any "
        "lines."},
       {"order-by", "FIELD",
        "Sort by this time or number first, for an export that lost its arrival order. Holds about "
        "80 bytes an event in memory, 16 more for each further field, and with --late-out the "
        "records."},
       {"keep-order", "", "Take file order as arrival order even if ingest times disagree."},
       {"on-bad", "stop|skip",
        "What to do at a bad record (default: stop; a live job with a ledger skips the odd one, "
        "and stops at a long run)."},
       {"bad-out", "FILE", "Skip bad records, and keep them here."},
       {"threads", "N", "Decode on N threads (default: the cores, up to 8). Results are the same."},
       {"block-bytes", "N", ""}}};
  std::ranges::move(kafka_flags(), std::back_inserter(group.flags));
  return group;
}

InputOptions read_input_flags(const Arguments& arguments, const std::vector<std::string>& sources,
                              Need ingest) {
  InputOptions input;
  input.sources = sources_at(sources);
  input.outputs = arguments.all("bad-out");
  input.order_by = arguments.text("order-by", "");
  input.checks_order = !arguments.has("keep-order");
  read_kafka_flags(arguments, input);

  ReadOptions& read = input.files.read;
  read.projection.event_time = field_flag(arguments, "event-time", "event_time");
  read.projection.ingest_time = field_flag(arguments, "ingest-time", "ingest_time");
  read.projection.ingest = ingest;
  read.projection.optional = arguments.list("optional");
  if (std::ranges::count(read.projection.optional, read.projection.event_time.name) > 0)
    throw_usage("every event needs its time, so that field cannot be --optional");
  read.copies_records =
      arguments.has("bad-out") || arguments.has("late-out") || arguments.has("right-late-out");
  read.times = read_time_syntax(arguments);
  read.format = arguments.choice<InputFormat>("input-format",
                                              {{"jsonl", InputFormat::json_lines},
                                               {"json", InputFormat::json},
                                               {"csv", InputFormat::csv},
                                               {"tsv", InputFormat::tsv},
                                               {"parquet", InputFormat::guess},
                                               {"arrow", InputFormat::guess}},
                                              InputFormat::guess);
  read.decimal_mark = arguments.choice<std::optional<DecimalMark>>(
      "decimal-mark", {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}}, std::nullopt);
  read.quoting = arguments.choice<std::optional<Quoting>>(
      "quote",
      {{"double", Quoting::doubled}, {"backslash", Quoting::backslash}, {"none", Quoting::none}},
      std::nullopt);
  read.unnest = arguments.text("unnest", "");
  read.currency = arguments.text("currency", "");
  if (parse_amount(read.currency + "1", DecimalMark::point).value.currency != read.currency)
    arguments.refuse("currency", "is not a currency sign, such as $ or €");
  read.encoding = arguments.text("encoding", "");
  if (arguments.has("encoding") && !is_known_encoding(read.encoding))
    arguments.refuse("encoding", "is not an encoding; `iconv -l` lists them");
  if (arguments.has("encoding") && input.reads_topics())
    throw_usage("--encoding is for files; a topic's messages are JSON in UTF-8");
  const int64_t threads = arguments.integer("threads", 1, default_threads());
  read.threads = static_cast<size_t>(std::min(threads, kMostThreads));
  read.block_bytes =
      static_cast<size_t>(arguments.bytes("block-bytes", static_cast<int64_t>(read.block_bytes)));
  return input;
}

void add_amount(const Arguments& arguments, Projection& projection) {
  projection.add_number({field_flag(arguments, "amount", "amount")});
}

BadRecordOptions read_bad_record_flags(const Arguments& arguments, bool skips_odd) {
  if (arguments.text("bad-out", "") == "-")
    throw_usage("--bad-out needs the name of a file, and not -");
  check_names_plain_text(arguments.text("bad-out", ""));
  return {arguments.choice<bool>("on-bad", {{"stop", false}, {"skip", true}},
                                 skips_odd || arguments.has("bad-out")),
          arguments.text("bad-out", ""), skips_odd && !arguments.has("on-bad")};
}

}  // namespace wmark
