#pragma once

#include "results/print.hpp"

// One printer for each of CommandResult's alternatives.
namespace wmark {

void print(const StreamResult& result, const Presentation& presentation, Console& console);
void print(const AuditResult& result, const Presentation& presentation, Console& console);
void print(const BackfillOutcome& result, const Presentation& presentation, Console& console);
void print(const StatusResult& result, const Presentation& presentation, Console& console);
void print(const SourcesResult& result, const Presentation& presentation, Console& console);
void print(const Verification& result, const Presentation& presentation, Console& console);
void print(const Report& report, const Presentation& presentation, Console& console);
void print(const LedgerRows& rows, const Presentation& presentation, Console& console);
void print(const LedgerChanges& changes, const Presentation& presentation, Console& console);
void print(const SampleSpec& sample, const Presentation& presentation, Console& console);

// Calls `write` with the console's output or a new file, or not at all if `destination` is empty.
void write_to(const std::string& destination, Console& console,
              const std::function<void(Output&)>& write);

}  // namespace wmark
