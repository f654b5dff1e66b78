#pragma once

#include <array>
#include <string>

#include "commands/commands.hpp"
#include "output/style.hpp"

// Prints typed results as JSON, tables, CSV and files. All front ends share these forms.
namespace wmark {

struct Presentation {
  Style style;
  // A file, "-" for the console, or empty for nowhere. For a job, this is where its summary goes.
  std::string destination = "-";
  // For a report, whose three files are written whatever is printed.
  Language language = Language::english;
  std::string report_folder;
};

// The paths of a report's HTML, Markdown and JSON.
[[nodiscard]] std::array<std::string, 3> report_paths(const std::string& folder);

// Prints the result, tells its notices and flushes.
void print_result(const CommandResult& result, const Presentation& presentation, Console& console);

}  // namespace wmark
