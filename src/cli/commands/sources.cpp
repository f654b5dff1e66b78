#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/shared_flags.hpp"
#include "input/kafka/positions.hpp"
#include "input/sources/counted_files.hpp"
#include "ledger/ledger.hpp"
#include "output/json_writer.hpp"
#include "output/table.hpp"

namespace wmark {
namespace {

void print_sources_json(const std::vector<SourceSummary>& sources, Style style, Output& out) {
  style.indents = false;
  for (const SourceSummary& source : sources) {
    JsonWriter json(out, style);
    json.begin_object().key("source").text(source.name).key("kind").text(source.kind);
    json.key("state").text(source.state).key("position").number(source.position).key("records");
    source.records ? json.number(*source.records) : json.null();
    json.key("reason");
    source.reason.empty() ? json.null() : json.text(source.reason);
    json.end_object();
  }
}

void print_sources_table(const std::vector<SourceSummary>& sources, const Style& style,
                         Output& out) {
  Table table(out, style, {"source", "kind", "state", "position", "records", "reason"});
  for (const SourceSummary& source : sources) {
    table.text(source.name).text(source.kind).text(source.state).number(source.position);
    source.records ? table.number(*source.records) : table.blank();
    source.reason.empty() ? table.blank() : table.text(source.reason);
  }
  table.finish();
}

void run_sources(const Arguments& arguments, Console& console) {
  const Style style = read_format_flags(arguments, console.out, OutputFormat::table);
  const std::vector<SourcePosition> positions = Ledger(arguments.positionals[0]).sources();
  std::vector<SourceSummary> sources = summarize_files(positions);
  std::ranges::move(summarize_partitions(positions), std::back_inserter(sources));
  if (style.format == OutputFormat::json) {
    print_sources_json(sources, style, console.out);
  } else {
    print_sources_table(sources, style, console.out);
  }
}

}  // namespace

Command sources_command() {
  return {
      .name = "sources",
      .summary = "List a job's files and partitions: how far each was read, and why not further",
      .positionals = {"LEDGER"},
      .description =
          "A position is in bytes of records for a file, rows for a table, and offsets for a "
          "partition. It reads the last commit, so it works while the job runs.",
      .example = "wm sources job.db",
      .groups = {format_flags()},
      .run = run_sources};
}

}  // namespace wmark
