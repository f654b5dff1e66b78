#include "cli/parser.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/config_file.hpp"
#include "cli/mistakes.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

void declare(CLI::App& app, const Flag& flag, Arguments& arguments) {
  std::string names = "--" + std::string(flag.name);
  if (flag.letter != '\0') names += std::string(",-") + flag.letter;
  const auto keep = [&arguments, name = std::string(flag.name)](const CLI::results_t& values) {
    arguments.flags[name] = values;
    return true;
  };
  if (flag.value.empty()) {
    app.add_flag_callback(names, [keep] { keep({""}); })->disable_flag_override();
  } else {
    app.add_option(names, keep, "")->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

std::string first_example(const Command& command) {
  const std::string joined = absl::StrReplaceAll(std::string(command.example), {{"\\\n    ", ""}});
  return joined.substr(0, joined.find('\n'));
}

// CLI11 would take the next flag for a missing value, and `--ledger --final` would make a file.
void check_values(const Command& command, const std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const Flag* flag = command.flag_spelled(name);
    if (flag == nullptr) continue;
    if (flag->value.empty()) {
      if (*word != name && *word != name + "=true")
        throw_usage(name + " takes no value; give it or leave it out");
      continue;
    }
    const auto next = word + 1;
    const bool has_next =
        next != words.end() && !next->starts_with("--") && command.flag_spelled(*next) == nullptr;
    if (*word == name + '=' || (*word == name && !has_next))
      throw_usage(fmt::format("{0} needs a value: {0} {1}", name, flag->value));
  }
}

[[noreturn]] void refuse_flag(const Command& command, const std::string& name) {
  const std::string problem = fmt::format("{} has no flag {}", command.name, printable(name));
  if (!command.positionals.empty() &&
      (name == "--input" || name == "--file" || name == "--source" ||
       (name == "--ledger" && command.positionals[0] == "LEDGER"))) {
    throw_usage(problem + "; name the file alone, as in: " + first_example(command));
  }
  std::vector<std::string> known;
  for (const Flag& flag : command.public_flags()) known.push_back(fmt::format("--{}", flag.name));
  throw_usage(problem + suggestion(name, known, fmt::format("; see wm {} --help", command.name)));
}

void check_positionals(const Command& command, const std::vector<std::string>& given) {
  for (size_t index = given.size(); index < command.positionals.size(); ++index) {
    const std::string_view name = command.positionals[index];
    if (name.starts_with('[')) continue;
    throw_usage(fmt::format("{} is missing; for example: {}", name.substr(0, name.find('.')),
                            first_example(command)));
  }
  const bool takes_more = !command.positionals.empty() &&
                          command.positionals.back().find("...") != std::string_view::npos;
  if (!takes_more && given.size() > command.positionals.size()) {
    throw_usage(in_quotes(given[command.positionals.size()]) +
                " is one argument too many; for example: " + first_example(command));
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, std::vector<std::string> words) {
  const auto flags_end = std::ranges::find(words, "--");
  const std::vector<std::string> literal(flags_end + (flags_end == words.end() ? 0 : 1),
                                         words.end());
  words.erase(flags_end, words.end());

  check_values(command, words);

  Arguments arguments{.example = first_example(command)};
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  declare(app, kConfigFlag, arguments);
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) declare(app, flag, arguments);
  }
  try {
    std::ranges::reverse(words);  // As CLI11 takes them.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw_usage(error.what());
  }
  arguments.positionals = app.remaining();
  for (const std::string& word : arguments.positionals) {
    if (word.size() > 1 && word[0] == '-') refuse_flag(command, word.substr(0, word.find('=')));
  }
  arguments.positionals.insert(arguments.positionals.end(), literal.begin(), literal.end());
  if (arguments.has("config")) add_config_file(arguments.text("config"), command, arguments);
  check_positionals(command, arguments.positionals);
  return arguments;
}

}  // namespace wmark
