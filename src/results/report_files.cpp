#include <filesystem>

#include "core/text.hpp"
#include "report/documents.hpp"
#include "report/story.hpp"
#include "results/printers.hpp"

namespace wmark {

std::array<std::string, 3> report_paths(const std::string& folder) {
  const std::string stem = std::filesystem::path(folder) / "watermark_report";
  return {stem + ".html", stem + ".md", stem + ".json"};
}

void print(const Report& report, const Presentation& presentation, Console& console) {
  const Language language = presentation.language;
  const std::string& folder = presentation.report_folder;
  // All three are made before any is written, so that a failure leaves the old ones together.
  const std::array documents{report_html(report, {language}), report_markdown(report, language),
                             report_json(report)};
  std::error_code problem;
  if (!folder.empty()) std::filesystem::create_directories(folder, problem);
  if (problem) throw Error(ErrorKind::failure, "cannot make " + folder + ": " + problem.message());
  const std::array paths = report_paths(folder);
  for (size_t form = 0; form < paths.size(); ++form)
    write_to(paths[form], console, [&](Output& file) { file.write(documents[form]); });

  if (presentation.style.format == OutputFormat::json) {
    console.out.write(documents.back());
    return;
  }
  const Story story = tell_story(report, language);
  console.out.write(presentation.style.bold(story.finding) + '\n');
  if (!story.caveat.empty()) console.out.write(story.caveat + '\n');
  for (const std::string& path : paths) console.out.write("  " + printable(path) + '\n');
}

}  // namespace wmark
