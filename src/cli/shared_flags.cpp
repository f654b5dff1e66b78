#include "cli/shared_flags.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "cli/kafka_flags.hpp"

namespace wmark {
namespace {

using Least = Arguments::Least;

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
                                            {"ns", TimeUnit::nanoseconds}},
                                           TimeUnit::by_magnitude);
  syntax.pattern = arguments.text("time-pattern", "");
  if (syntax.pattern.find("%Z") != std::string::npos) {
    arguments.refuse("time-pattern",
                     "has %Z, but zone names are ambiguous; spell the name out in "
                     "the pattern and give --input-tz");
  }
  if (!syntax.pattern.empty() && syntax.pattern.find('%') == std::string::npos) {
    arguments.refuse("time-pattern", "is not a strptime pattern, such as \"%d/%m/%Y %H:%M:%S\"");
  }
  if (arguments.has("tz")) syntax.zone.reset();
  if (arguments.has("input-tz")) syntax.zone = Zone(arguments.text("input-tz"));
  return syntax;
}

}  // namespace

WindowSpec read_window_flags(const Arguments& arguments) {
  WindowSpec spec;
  spec.size = arguments.duration("size", Least::above_zero);
  spec.slide = arguments.duration("slide", Least::above_zero, 0);
  spec.step = arguments.duration("step", Least::above_zero, 0);
  spec.offset = arguments.duration("offset", Least::any, 0);
  if (arguments.has("tz")) spec.zone = Zone(arguments.text("tz"));
  return Windowing(spec).spec();
}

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
       {"time-unit", "s|ms|us|ns", "The unit of epoch numbers (default: by magnitude)."},
       {"time-pattern", "PATTERN", "Read times by this strptime pattern: \"%d/%m/%Y %H:%M:%S\"."},
       {"input-tz", "ZONE", "The zone of times that name none (default: UTC; none with --tz)."},
       {"decimal-mark", "point|comma", "Settles numbers such as 1,234."},
       {"input-format", "jsonl|json|csv|tsv|parquet|arrow",
        "How to read the input (default: by name and content). json is one array."},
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

InputOptions read_input_flags(const Arguments& arguments, std::vector<std::string> sources,
                              Need ingest) {
  InputOptions input;
  input.sources = std::move(sources);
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
                                               {"json", InputFormat::json_array},
                                               {"csv", InputFormat::csv},
                                               {"tsv", InputFormat::tsv},
                                               {"parquet", InputFormat::guess},
                                               {"arrow", InputFormat::guess}},
                                              InputFormat::guess);
  read.decimal_mark = arguments.choice<std::optional<DecimalMark>>(
      "decimal-mark", {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}}, std::nullopt);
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
  return {arguments.choice<bool>("on-bad", {{"stop", false}, {"skip", true}},
                                 skips_odd || arguments.has("bad-out")),
          arguments.text("bad-out", ""), skips_odd && !arguments.has("on-bad")};
}

FlagGroup watermark_flags() {
  return {
      "Watermark",
      {{"partition-by", "FIELD",
        "Follow each value's progress apart; the slowest sets the watermark. With @file, files "
        "are the partitions and are read in step."},
       {"partitions", "A,B", "Partitions that hold the watermark even before they speak."},
       {"idle-timeout", "D|off", "A partition that is silent for D stops holding the watermark."},
       {"max-future", "D|off",
        "An event more than D ahead of its arrival or of the wall clock does not move the "
        "watermark (default: 5m; "
        "off in the six audit commands)."},
       {"advance", "event|file",
        "Move the watermark after each event (the default) or each file."}}};
}

WatermarkSpec read_watermark_flags(const Arguments& arguments, InputOptions& input,
                                   std::optional<Duration> default_max_future) {
  WatermarkSpec spec;
  Projection& projection = input.files.read.projection;
  if (arguments.has("partition-by")) {
    spec.partition_column = projection.add_key({arguments.text("partition-by")});
    input.files_are_partitions = arguments.text("partition-by") == kFileField;
  } else if (input.reads_topics()) {
    spec.partition_column = projection.add_key({input.kafka.partition_field});
  }
  spec.known_partitions = arguments.list("partitions");
  if (!spec.partition_column && !spec.known_partitions.empty()) {
    throw_usage("--partitions needs --partition-by");
  }
  spec.idle_timeout = arguments.duration_or_off("idle-timeout", Least::above_zero, std::nullopt);
  spec.max_future = arguments.duration_or_off("max-future", Least::zero, default_max_future);
  if (spec.max_future) projection.ingest = std::max(projection.ingest, Need::optional);
  spec.advances_by_file =
      arguments.choice<bool>("advance", {{"event", false}, {"file", true}}, false);
  input.checks_order &= !spec.advances_by_file;
  return spec;
}

FlagGroup format_flags() {
  return {"Output",
          {{"format", "json|table|csv",
            "The default is a table on a terminal, CSV in a file named .csv, and JSON elsewhere; "
            "for skew, watermark, "
            "windows, late, agg and close, always JSON."},
           {"time-format", "epoch|iso",
            "How to print times (default: epoch in JSON, iso in tables and CSV)."}}};
}

Style read_format_flags(const Arguments& arguments, const Output& out, OutputFormat on_terminal,
                        OutputFormat elsewhere) {
  Style style;
  style.indents = out.is_terminal();
  style.format = arguments.choice<OutputFormat>(
      "format",
      {{"json", OutputFormat::json}, {"table", OutputFormat::table}, {"csv", OutputFormat::csv}},
      out.is_terminal() ? on_terminal : elsewhere);
  style.iso_times = arguments.choice<bool>("time-format", {{"epoch", false}, {"iso", true}},
                                           style.format != OutputFormat::json);
  if (arguments.has("tz")) style.zone = Zone(arguments.text("tz"));
  const char* no_color = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): never set here
  style.has_color = out.is_terminal() && (no_color == nullptr || *no_color == '\0');
  return style;
}

}  // namespace wmark
