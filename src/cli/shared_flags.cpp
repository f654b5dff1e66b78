#include "cli/shared_flags.hpp"

#include <algorithm>
#include <cstdlib>

namespace wmark {
namespace {

using Least = Arguments::Least;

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
  return format_flags_with(
      {"format", "json|table|csv",
       "The default is a table on a terminal, and JSON elsewhere; for skew, watermark, "
       "windows, late, agg and close, always JSON."});
}

FlagGroup format_flags_with(const Flag& format) {
  return {"Output",
          {format,
           {"time-format", "epoch|iso",
            "How to print times (default: epoch in JSON, iso in tables and CSV)."}}};
}

Style read_format_flags(const Arguments& arguments, const Output& out, OutputFormat on_terminal,
                        OutputFormat elsewhere) {
  if (arguments.text("format", "") == "parquet")
    arguments.refuse("format",
                     "is only for the rows of run, join and show; give json, table or csv");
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
