#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/console.hpp"
#include "options/arguments.hpp"

namespace wmark {

struct ValueType {
  enum class Kind {
    none,  // The option is a switch.
    text,
    list,  // Texts, separated by commas.
    field,
    fields,
    assignment,  // NAME=VALUE.
    choice,
    path,
    duration,
    time,
    zone,
    count,
    bytes,
    share,
  };

  Kind kind = Kind::none;
  std::string_view form;  // Stands for the value in help: "FILE", or a choice's words as "a|b".
};

// It is --event-time as a flag, and event_time or event-time in TOML, Python and C++.
struct Option {
  std::string_view name;
  ValueType value;
  std::string_view help;  // Empty for an option that only tests need.
  char letter = '\0';

  [[nodiscard]] bool is_switch() const { return value.kind == ValueType::Kind::none; }
};

inline constexpr Option kConfigOption{
    "config",
    {ValueType::Kind::path, "FILE"},
    "Take flags from a TOML file, and inputs from its `source`. Flags given here win."};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct Invocation;

// Parsing, help, completions and the manual all come from this one description.
struct Command {
  std::string_view name;
  std::string_view summary;
  // "FILE..." is one or more, "LEDGER" exactly one, and "[FILE...]" any number.
  std::vector<std::string_view> positionals;
  std::string_view description;
  std::string_view example;
  std::vector<OptionGroup> groups;
  // Null for a command that describes the command line, and so is answered by cli/.
  Invocation (*read)(const Arguments&, const Console&) = nullptr;

  // Null if the command has no such option.
  [[nodiscard]] const Option* option(std::string_view wanted) const;
  // Those that help shows, with --config.
  [[nodiscard]] std::vector<Option> public_options() const;
  [[nodiscard]] bool takes_ledger_first() const {
    return !positionals.empty() && positionals[0] == "LEDGER";
  }
  // On one line.
  [[nodiscard]] std::string first_example() const;

  // `flag` is spelled as the user did, with its dashes.
  [[noreturn]] void refuse_unknown(const std::string& flag) const;
};

// In the order of `wm --help`.
[[nodiscard]] const std::vector<Command>& all_commands();

// Throws a usage error for a name that no command has.
[[nodiscard]] const Command& command_named(std::string_view name);

// Throws if a switch has a value, or another option has none. An empty value is none.
void check_value(const Option& option, const std::string& flag, std::string_view value);

}  // namespace wmark
