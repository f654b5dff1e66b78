#include "cli/words.hpp"

#include <algorithm>
#include <span>

#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"
#include "options/invocation.hpp"
#include "options/suggestion.hpp"

namespace wmark {
namespace {

const Command& command_at_start(std::span<const std::string> words) {
  const auto command = std::ranges::find(all_commands(), words[0], &Command::name);
  if (command != all_commands().end()) return *command;
  std::vector<std::string> known{"--help", "--version"};
  for (const Command& any : all_commands()) known.emplace_back(any.name);
  const auto later = std::ranges::find_first_of(words, std::span(known).subspan(2));
  throw_usage(in_quotes(words[0]) + " is not a command" +
              suggestion(words[0], known,
                         later == words.end()
                             ? "; see wm --help"
                             : "; the command comes first: wm " + *later + " ..."));
}

// What to add to the error for a missing file that was probably meant as part of a flag's value.
std::string hint_at_stray_input(const Error& error, const Command& command,
                                const std::vector<std::string>& words) {
  const auto culprit = std::ranges::find_if(words, [&](const std::string& word) {
    return std::string_view(error.what()).starts_with(word + ':');
  });
  // The command, an input, and then a flag and its value come before it.
  if (error.kind() != ErrorKind::not_found || culprit == words.end() || culprit - words.begin() < 4)
    return "";
  const Option* option = option_spelled(command, culprit[-2]);
  if (option == nullptr || option->is_switch() || words[1].starts_with('-')) return "";
  return "; if it is part of " + culprit[-2] + ", write one word: 5m, a,b or \"Created At\"";
}

// `completions` and `manual`.
std::string description_for(const Command& command, Arguments arguments) {
  complete_arguments(command, arguments);
  return command.name == "manual" ? man_page() : completion_script(arguments.positionals[0].name);
}

void execute_command(const Command& command, const std::vector<std::string>& words,
                     Console& console, const std::vector<InputSource>& tables) {
  Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  arguments.positionals.insert(arguments.positionals.end(), tables.begin(), tables.end());
  if (command.read == nullptr) {
    console.out.write(description_for(command, std::move(arguments)));
    return;
  }
  // A ledger's log cannot be reused while a reader holds a snapshot, so none waits for a pager.
  if (command.takes_ledger_first()) console.out.begin_spooling();
  try {
    invoke(command, std::move(arguments), console);
    console.out.end_spooling();
  } catch (const Error& error) {
    console.out.end_spooling();
    const std::string hint = hint_at_stray_input(error, command, words);
    if (hint.empty()) throw;
    throw Error(error.kind(), error.what() + hint);
  }
}

bool is_help(const std::string& word) { return word == "--help" || word == "-h"; }

}  // namespace

void execute(const std::vector<std::string>& words, Console& console,
             const std::vector<InputSource>& tables) {
  if (words.empty()) throw_usage("give a command; see wm --help");
  if (words[0] == "--version") {
    console.out.write("wm " WMARK_VERSION "\n");
  } else if (is_help(words[0]) || words[0] == "help") {
    console.out.write(words.size() > 1 ? command_help(command_at_start(std::span(words).subspan(1)))
                                       : program_help());
  } else if (const Command& command = command_at_start(words);
             std::any_of(words.begin(), std::ranges::find(words, "--"), is_help)) {
    console.out.write(command_help(command));
  } else {
    execute_command(command, words, console, tables);
  }
  console.out.flush();
}

Arguments parse_run_words(std::vector<std::string> words) {
  return parse_arguments(command_named("run"), std::move(words));
}

}  // namespace wmark
