#pragma once

#include <string>

#include "report/report.hpp"

// The three forms of a report.
namespace wmark {

struct PageOptions {
  Language language = Language::english;
  Duration refresh = 0;  // Above zero for a served page that reloads itself this often.
};

[[nodiscard]] std::string report_json(const Report& report);
[[nodiscard]] std::string report_markdown(const Report& report, Language language);
// A self-contained page that needs no network. Its size is bounded, however large the report.
[[nodiscard]] std::string report_html(const Report& report, const PageOptions& options);

}  // namespace wmark
