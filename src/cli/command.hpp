#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "job/environment.hpp"
#include "output/output.hpp"

namespace wmark {

struct Flag {
  std::string_view name;
  std::string_view value;  // Names the value in help. Empty for a switch.
  std::string_view help;   // Empty for a flag that only tests need.
  char letter = '\0';
};

struct FlagGroup {
  std::string_view title;
  std::vector<Flag> flags;
};

// Where a command's results and messages go.
struct Console {
  Output& out;
  Environment environment;
  // From this call on, SIGINT and SIGTERM do not kill, but make `environment.wants_stop` true.
  std::function<void()> catch_signals = [] {};
};

// Parsing, help and the manual all come from this one description.
struct Command {
  std::string_view name;
  std::string_view summary;
  // "FILE..." is one or more, "LEDGER" exactly one, and "[FILE...]" any number.
  std::vector<std::string_view> positionals;
  std::string_view description;
  std::string_view example;
  std::vector<FlagGroup> groups;
  void (*run)(const Arguments&, Console&) = nullptr;
};

// In the order of `wm --help`.
[[nodiscard]] const std::vector<Command>& all_commands();

}  // namespace wmark
