#include "cli/run_flags.hpp"

#include <algorithm>

#include "cli/dedupe_flags.hpp"
#include "cli/file_flags.hpp"
#include "cli/kafka_flags.hpp"
#include "cli/row_flags.hpp"
#include "cli/shared_flags.hpp"

namespace wmark {

std::vector<FlagGroup> stream_flags() {
  FlagGroup output = row_format_flags();
  output.flags.insert(
      output.flags.begin(),
      {{"output", "FILE",
        "Write rows here: a file, - for stdout, or kafka://HOST:PORT/TOPIC. With a ledger, rows "
        "are printed only if asked for.",
        'o'},
       {"summary", "FILE", "Write the closing summary here as JSON, with what each window missed."},
       {"listen", "[HOST:]PORT",
        "Serve /metrics, /healthz and the ledger's report; on loopback unless a host is given."}});
  FlagGroup watermark = watermark_flags();
  watermark.flags.insert(watermark.flags.begin(),
                         {kLatenessFlag,
                          {"replay", "",
                           "Take the job's clock from ingest times, so that a recording behaves as "
                           "it would have live."}});
  FlagGroup input = input_flags();
  std::ranges::move(file_job_flags(), std::back_inserter(input.flags));
  std::ranges::move(kafka_job_flags(), std::back_inserter(input.flags));
  return {
      watermark,
      {"Late events",
       {{"policy", "update|drop|side",
         "What late events do. update corrects the windows that they missed (the default); drop "
         "only counts them; side also writes them to --late-out."},
        {"horizon", "D", "Correct a window only until the watermark is D past its end."},
        {"restate-steps", "", "Correct every step of a cumulative period, and not only its total."},
        {"late-out", "FILE",
         "Where events go that are set aside, as they were read; - is stdout."}}},
      {"Ledger",
       {{"ledger", "FILE",
         "Keep rows and state in this SQLite file. Running again reads only what is new, and the "
         "end of input leaves windows open."},
        {"final", "",
         "At the end of input, seal every open window, except those of events ahead of the clock."},
        {"seal-through", "T", "At the end of input, move the watermark to T."},
        {"reason", "TEXT",
         "Why the settings differ from the last run's. A change of field or time flags needs it."},
        {"until", "DATE", "Return to the previous lateness on this date."},
        {"commit-interval", "D",
         "How often to commit while reading files (default: 500ms). A live job commits each row at "
         "once."},
        {"cache-bytes", "SIZE", ""}}},
      output,
      input};
}

std::vector<FlagGroup> run_flags() {
  std::vector<FlagGroup> groups{
      {"Windows",
       {kSizeFlag,
        kSlideFlag,
        kStepFlag,
        {"gap", "D", "Sessions: a group's events no further apart than D share a window."},
        kOffsetFlag,
        kZoneFlag}},
      {"Values (every row has events and amount; these may repeat)",
       {{"by", "FIELDS", "Group by these fields."},
        {"sum", "FIELD", "Add sum_FIELD."},
        {"min", "FIELD", "Add min_FIELD."},
        {"max", "FIELD", "Add max_FIELD."},
        {"avg", "FIELD", "Add avg_FIELD."},
        {"distinct", "FIELD",
         "Add distinct_FIELD, which is exact, and holds each value of an open window in memory."}}},
      dedupe_flags()};
  std::ranges::move(stream_flags(), std::back_inserter(groups));
  return groups;
}

}  // namespace wmark
