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
  std::string_view
      value;              // Names the value in help, or lists its words: "a|b". Empty for a switch.
  std::string_view help;  // Empty for a flag that only tests need.
  char letter = '\0';
};

inline constexpr Flag kConfigFlag{
    "config", "FILE",
    "Take flags from a TOML file, and inputs from its `source`. Flags given here win."};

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

  // The flag that "--size" or "-o" names, if the command has it.
  [[nodiscard]] const Flag* flag_spelled(std::string_view word) const;
  // Those that help shows, with --config.
  [[nodiscard]] std::vector<Flag> public_flags() const;
};

// In the order of `wm --help`.
[[nodiscard]] const std::vector<Command>& all_commands();

}  // namespace wmark
