#include "options/command.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "options/suggestion.hpp"

namespace wmark {

const Option* Command::option(std::string_view wanted) const {
  for (const OptionGroup& group : groups) {
    const auto found = std::ranges::find(group.options, wanted, &Option::name);
    if (found != group.options.end()) return &*found;
  }
  return wanted == kConfigOption.name ? &kConfigOption : nullptr;
}

std::vector<Option> Command::public_options() const {
  std::vector<Option> options{{"help", {}, "Show the flags and an example."}, kConfigOption};
  for (const OptionGroup& group : groups) {
    for (const Option& one : group.options) {
      if (!one.help.empty()) options.push_back(one);
    }
  }
  return options;
}

std::string Command::first_example() const {
  const std::string joined = absl::StrReplaceAll(std::string(example), {{"\\\n    ", ""}});
  return joined.substr(0, joined.find('\n'));
}

void Command::refuse_unknown(const std::string& flag) const {
  const std::string problem = fmt::format("{} has no flag {}", name, printable(flag));
  if (!positionals.empty() && (flag == "--input" || flag == "--file" || flag == "--source" ||
                               (flag == "--ledger" && takes_ledger_first()))) {
    throw_usage(problem + "; name the file alone, as in: " + first_example());
  }
  std::vector<std::string> known;
  for (const Option& one : public_options()) known.push_back(fmt::format("--{}", one.name));
  throw_usage(problem + suggestion(flag, known, fmt::format("; see wm {} --help", name)));
}

const Command& command_named(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), name, &Command::name);
  if (found != all_commands().end()) return *found;
  std::vector<std::string> known;
  for (const Command& command : all_commands()) known.emplace_back(command.name);
  throw_usage(in_quotes(name) + " is not a command" + suggestion(name, known, ""));
}

void check_value(const Option& option, const std::string& flag, std::string_view value) {
  if (option.is_switch() && !value.empty() && value != "true")
    throw_usage(flag + " takes no value; give it or leave it out");
  if (!option.is_switch() && value.empty())
    throw_usage(fmt::format("{0} needs a value: {0} {1}", flag, option.value.form));
}

}  // namespace wmark
