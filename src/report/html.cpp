#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "output/quoting.hpp"
#include "report/documents.hpp"
#include "report/figures.hpp"
#include "report/page_data.hpp"
#include "report/page_files.hpp"
#include "report/story.hpp"

namespace wmark {
namespace {

std::string section_html(const Story::Section& section) {
  std::string html = "<h2>" + html_text(section.heading) + "</h2>";
  for (const std::string& paragraph : section.paragraphs) {
    html += "\n<p>" + html_text(paragraph) + "</p>";
  }
  return html;
}

std::string refresh_html(Duration interval) {
  if (interval <= 0) return "";
  return fmt::format(R"(<meta http-equiv="refresh" content="{}">)",
                     std::max<int64_t>(1, interval / kSecond));
}

}  // namespace

std::string report_html(const Report& report, const PageOptions& options) {
  const Story story = tell_story(report, options.language);
  std::map<std::string, std::string> parts{
      {"{{language}}", options.language == Language::korean ? "ko" : "en"},
      {"{{refresh}}", refresh_html(options.refresh)},
      {"{{title}}", html_text(story.title)},
      {"{{source}}", html_text(shortened(report.source))},
      {"{{finding}}", html_text(story.finding)},
      {"{{caveat}}", html_text(story.caveat)},
      {"{{style}}", std::string(kPageStyle)},
      {"{{script}}", std::string(kPageScript)},
      // Without a "<", no text can end the element that holds the data.
      {"{{data}}", absl::StrReplaceAll(page_data(report), {{"<", "\\u003c"}})}};
  for (size_t index = 0; index < story.sections.size(); ++index) {
    parts["{{section" + std::to_string(index + 1) + "}}"] = section_html(story.sections[index]);
  }
  // This is one pass, so a user's text that looks like a placeholder stays as it is.
  return absl::StrReplaceAll(std::string(kPageTemplate), parts);
}

}  // namespace wmark
