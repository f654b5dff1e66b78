#include <absl/strings/str_join.h>

#include <filesystem>

#include "cli/audit_request.hpp"
#include "cli/commands/commands.hpp"
#include "cli/shared_flags.hpp"
#include "cli/tuning_request.hpp"
#include "core/text.hpp"
#include "ledger/ledger_file.hpp"
#include "report/documents.hpp"
#include "report/ledger_report.hpp"
#include "report/story.hpp"

namespace wmark {
namespace {

struct ReportPaths {
  explicit ReportPaths(const std::filesystem::path& folder)
      : json(folder / "watermark_report.json"),
        markdown(folder / "watermark_report.md"),
        html(folder / "watermark_report.html") {}

  std::string json;
  std::string markdown;
  std::string html;
};

std::string name_of_sources(std::vector<std::string> sources) {
  for (std::string& source : sources) {
    // A report is passed around, so it does not tell where the files are kept.
    const std::filesystem::path path(source);
    source = source == "-" ? "stdin" : (path.has_filename() ? path : path.parent_path()).filename();
  }
  return absl::StrJoin(sources, ", ");
}

Report report_on_files(const Arguments& arguments, const ReportPaths& paths,
                       const Console& console) {
  TuningRequest request = read_tuning_request(arguments);
  request.spec.least_default = kSecond;
  if (arguments.has("lateness")) {
    request.spec.lateness = arguments.duration("lateness", Arguments::Least::zero);
  }
  std::vector<std::string>& outputs = request.job.input.outputs;
  outputs.insert(outputs.end(), {paths.json, paths.markdown, paths.html});
  Report report{
      .source = name_of_sources(arguments.positionals),
      .windows = request.spec.windows,
      .policy = arguments.choice<Policy>(
          "policy", {{"update", Policy::update}, {"drop", Policy::drop}, {"side", Policy::side}},
          Policy::update),
      .lateness_was_given = request.spec.lateness.has_value()};
  auto [facts, tuning] = tune_stream(request, console);
  report.tuning = std::move(tuning);
  report.out_of_order = facts.out_of_order;
  report.future = facts.future;
  report.bad = facts.bad;
  apply_policy(report);
  return report;
}

bool names_a_ledger(const Arguments& arguments) {
  if (arguments.positionals.size() != 1) return false;
  const std::string& path = arguments.positionals[0];
  if (path == "-" || path.find("://") != std::string::npos) return false;
  // Without --size, a path that leads nowhere was meant as a ledger.
  return looks_like_ledger(path) || (!arguments.has("size") && stamp_of(path) == FileStamp());
}

Report report_on_job(const Arguments& arguments, const Console& console) {
  for (const std::string flag : {"size", "lateness", "policy", "by", "offset", "tz"}) {
    if (!arguments.has(flag)) continue;
    console.environment.notify("--" + flag + " is ignored, since a ledger has its job's settings");
  }
  return report_on_ledger(arguments.positionals[0], read_target(arguments));
}

void write_document(const std::string& path, const std::string& text) {
  Output file(path);
  file.write(text);
  file.flush();
}

void run_report(const Arguments& arguments, Console& console) {
  const auto language = arguments.choice<Language>(
      "lang", {{"en", Language::english}, {"ko", Language::korean}}, Language::english);
  const Style style = read_format_flags(arguments, console.out, OutputFormat::table);
  const std::string folder = arguments.text("out", "");
  const ReportPaths paths(folder);
  const Report report = names_a_ledger(arguments) ? report_on_job(arguments, console)
                                                  : report_on_files(arguments, paths, console);

  // All three are made before any is written, so that a failure leaves the old ones together.
  const std::string json = report_json(report);
  const std::string markdown = report_markdown(report, language);
  const std::string html = report_html(report, {language});
  std::error_code problem;
  if (!folder.empty()) std::filesystem::create_directories(folder, problem);
  if (problem) throw Error(ErrorKind::failure, "cannot make " + folder + ": " + problem.message());
  write_document(paths.json, json);
  write_document(paths.markdown, markdown);
  write_document(paths.html, html);

  if (style.format == OutputFormat::json) {
    console.out.write(json);
    return;
  }
  const Story story = tell_story(report, language);
  console.out.write(style.bold(story.finding) + '\n');
  if (!story.caveat.empty()) console.out.write(story.caveat + '\n');
  for (const std::string& path : {paths.html, paths.markdown, paths.json}) {
    console.out.write("  " + printable(path) + '\n');
  }
}

}  // namespace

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
                  {{"out", "DIR", "Write the files here (default: the current folder).", 'o'},
                   {"lang", "en|ko", "English (the default) or Korean."},
                   {"format", "json|table", "Print the JSON, or the finding."},
                   kTargetFlag,
                   kCohortFlag}},
                 {"Windows",
                  {kSizeFlag,
                   kLatenessFlag,
                   {"policy", "update|drop|side", "What late events do (default: update)."},
                   kOffsetFlag,
                   kZoneFlag}},
                 input_flags(),
                 watermark_flags()},
      .run = run_report};
}

}  // namespace wmark
