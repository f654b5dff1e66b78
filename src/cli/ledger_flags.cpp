#include "cli/ledger_flags.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "cli/shared_flags.hpp"
#include "job/stream_job.hpp"

namespace wmark {

std::optional<Time> read_time_flag(const Arguments& arguments, std::string_view flag,
                                   const JobShape& shape) {
  if (!arguments.has(flag)) return std::nullopt;
  const std::string text = arguments.text(flag);
  if (const auto time = TimeParser({.zone = shape.zone()}).parse(text)) return time.value;
  if (const auto ago = parse_duration(text)) return wall_clock() - ago.value;
  arguments.refuse(
      flag, "is not a time such as 2026-01-31T09:00Z, a date, epoch seconds, or a duration ago");
}

TimeRange read_range_flags(const Arguments& arguments, const JobShape& shape) {
  const TimeRange range{read_time_flag(arguments, "from", shape).value_or(kNoTime),
                        read_time_flag(arguments, "to", shape).value_or(kNever)};
  if (range.to <= range.from) throw_usage("--to must be after --from");
  return range;
}

Style read_ledger_style(const Arguments& arguments, const Output& out, const JobShape& shape) {
  Style style = read_format_flags(arguments, out, OutputFormat::table);
  style.zone = shape.zone();
  return style;
}

void fail_check(const std::vector<std::string>& problems, const Console& console) {
  if (problems.empty()) return;
  std::for_each(problems.begin(), problems.end() - 1, console.environment.notify);
  throw Error(ErrorKind::check_failed, problems.back());
}

std::vector<std::pair<std::string, std::string>> reading_flags_of(const Arguments& arguments) {
  std::vector<std::pair<std::string, std::string>> flags;
  for (const char* flag :
       {"event-time", "ingest-time", "amount", "id", "time-unit", "input-tz", "tz", "decimal-mark",
        "currency", "quote", "encoding", "unnest", "dedupe-within", "order-by", "advance"}) {
    if (arguments.has(flag)) flags.emplace_back(flag, arguments.text(flag));
  }
  for (const std::string& pattern : arguments.all("time-pattern"))
    flags.emplace_back("time-pattern", pattern);
  for (const char* flag : {"dedupe", "partitions", "optional"}) {
    if (arguments.has(flag)) flags.emplace_back(flag, absl::StrJoin(arguments.list(flag), ","));
  }
  return flags;
}

size_t project_job(const Arguments& arguments, const JobShape& shape, Projection& projection) {
  add_amount(arguments, projection);
  project(shape, projection);
  projection.keys.push_back({{arguments.text("id", "id"), !arguments.has("id")}});
  return projection.keys.size() - 1;
}

}  // namespace wmark
