#pragma once

#include <array>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace wmark {

// A report in words. All of it is plain text, which Markdown and HTML must escape.
struct Story {
  struct Section {
    std::string heading;
    std::vector<std::string> paragraphs;
  };

  std::string title;
  std::string finding;  // One sentence.
  std::string caveat;   // What the finding hides, if anything.
  // What was measured; the lateness; what was done with late events; why numbers changed.
  std::array<Section, 4> sections;
};

[[nodiscard]] Story tell_story(const Report& report, Language language);

}  // namespace wmark
