#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/config_file.hpp"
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

void check_positionals(const Command& command, const std::vector<std::string>& given) {
  for (size_t index = given.size(); index < command.positionals.size(); ++index) {
    const std::string_view name = command.positionals[index];
    if (name.starts_with('[')) continue;
    throw_usage(fmt::format("give a {}, as in: {}", name.substr(0, name.find('.')),
                            command.example.substr(0, command.example.find('\n'))));
  }
  const bool takes_more = !command.positionals.empty() &&
                          command.positionals.back().find("...") != std::string_view::npos;
  if (!takes_more && given.size() > command.positionals.size()) {
    throw_usage(in_quotes(given[command.positionals.size()]) + " is one argument too many");
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, std::vector<std::string> words) {
  const auto flags_end = std::ranges::find(words, "--");
  const std::vector<std::string> literal(flags_end + (flags_end == words.end() ? 0 : 1),
                                         words.end());
  words.erase(flags_end, words.end());

  Arguments arguments;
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
    if (word.size() < 2 || word[0] != '-') continue;
    throw_usage(fmt::format("{0} has no flag {1}; see wm {0} --help", command.name,
                            printable(word.substr(0, word.find('=')))));
  }
  arguments.positionals.insert(arguments.positionals.end(), literal.begin(), literal.end());
  if (arguments.has("config")) add_config_file(arguments.text("config"), command, arguments);
  check_positionals(command, arguments.positionals);
  return arguments;
}

}  // namespace wmark
