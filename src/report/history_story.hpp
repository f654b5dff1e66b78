#pragma once

#include <string>

#include "report/phrasebook.hpp"
#include "report/report.hpp"

// The paragraphs that only a ledger's report has. Each is empty if there is nothing to say.
namespace wmark {

[[nodiscard]] std::string tell_settings(const Report& report, Phrasebook words);
[[nodiscard]] std::string tell_longer_waits(const Report& report, Phrasebook words);
[[nodiscard]] std::string tell_backfills(const Report& report, Phrasebook words);

}  // namespace wmark
