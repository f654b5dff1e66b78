#include <fmt/core.h>

#include "output/quoting.hpp"
#include "report/documents.hpp"
#include "report/phrasebook.hpp"
#include "report/story.hpp"

namespace wmark {

std::string report_markdown(const Report& report, Language language) {
  const Story story = tell_story(report, language);
  std::string text = fmt::format("# {}\n\n**{}**", story.title, markdown_text(story.finding));
  if (!story.caveat.empty()) text += " " + markdown_text(story.caveat);
  for (const Story::Section& section : story.sections) {
    text += "\n\n## " + section.heading;
    for (const std::string& paragraph : section.paragraphs) {
      text += "\n\n" + markdown_text(paragraph);
    }
  }
  // Spelled as in the JSON, so that a search for a figure finds it in both.
  const Tuning& tuning = report.tuning;
  Phrasebook words(language);
  words.set("figures",
            fmt::format("`lateness` {}, `events` {}, `late` {}, `dropped` {}",
                        in_seconds(tuning.chosen.lateness).to_string(), tuning.total.events,
                        tuning.chosen.late.events, report.dropped.events));
  return text + words.say("\n\nIn `watermark_report.json`: {figures}.\n",
                          "\n\n`watermark_report.json`에 적힌 값은 {figures}입니다.\n");
}

}  // namespace wmark
