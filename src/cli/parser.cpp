#include "cli/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace wmark {
namespace {

void declare(CLI::App& app, const Option& flag, Arguments& arguments) {
  std::string names = "--" + std::string(flag.name);
  if (flag.letter != '\0') names += std::string(",-") + flag.letter;
  const auto keep = [&arguments, name = std::string(flag.name)](const CLI::results_t& values) {
    arguments.values[name] = values;
    return true;
  };
  if (flag.is_switch()) {
    app.add_flag_callback(names, [keep] { keep({""}); })->disable_flag_override();
  } else {
    app.add_option(names, keep, "")->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

// CLI11 would take the next flag for a missing value, and `--ledger --final` would make a file.
void check_values(const Command& command, const std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string flag = word->substr(0, word->find('='));
    const Option* option = option_spelled(command, flag);
    if (option == nullptr) continue;
    const auto next = word + 1;
    const bool takes_next = *word == flag && !option->is_switch() && next != words.end() &&
                            !next->starts_with("--") && option_spelled(command, *next) == nullptr;
    // What follows a switch's name is its value, even if that is only "=".
    const size_t value_at = flag.size() + (*word == flag + '=' && option->is_switch() ? 0 : 1);
    if (!takes_next) check_value(*option, flag, word->substr(std::min(value_at, word->size())));
  }
}

}  // namespace

const Option* option_spelled(const Command& command, std::string_view word) {
  if (word.starts_with("--")) return command.option(word.substr(2));
  if (word.size() != 2 || word[0] != '-') return nullptr;
  for (const OptionGroup& group : command.groups) {
    const auto found = std::ranges::find(group.options, word[1], &Option::letter);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

Arguments parse_arguments(const Command& command, std::vector<std::string> words) {
  const auto flags_end = std::ranges::find(words, "--");
  const std::vector<std::string> literal(flags_end + (flags_end == words.end() ? 0 : 1),
                                         words.end());
  words.erase(flags_end, words.end());

  check_values(command, words);

  Arguments arguments;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  declare(app, kConfigOption, arguments);
  for (const OptionGroup& group : command.groups) {
    for (const Option& flag : group.options) declare(app, flag, arguments);
  }
  try {
    std::ranges::reverse(words);  // As CLI11 takes them.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw_usage(error.what());
  }
  for (const std::string& word : app.remaining()) {
    if (word.size() > 1 && word[0] == '-') command.refuse_unknown(word.substr(0, word.find('=')));
    arguments.positionals.emplace_back(word);
  }
  arguments.positionals.insert(arguments.positionals.end(), literal.begin(), literal.end());
  return arguments;
}

}  // namespace wmark
