#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

std::vector<Flag> completed_flags(const Command& command) {
  std::vector<Flag> flags{{"help", "", "Show the flags and an example."}, kConfigFlag};
  for (const FlagGroup& group : command.groups) {
    for (const Flag& flag : group.flags) {
      if (!flag.help.empty()) flags.push_back(flag);
    }
  }
  return flags;
}

// The first clause, without what a shell's quotes or zsh's brackets would mind.
std::string completion_hint(std::string_view help) {
  std::string hint(help.substr(0, std::min(help.find(". "), help.find(" ("))));
  std::erase_if(hint, [](char c) { return c == '\'' || c == '\\' || c == '[' || c == ']'; });
  return hint;
}

std::string bash_completions() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += fmt::format(" {}", command.name);
    cases += fmt::format("      {}) words='", command.name);
    for (const Flag& flag : completed_flags(command)) cases += fmt::format(" --{}", flag.name);
    cases += "' ;;\n";
  }
  return "_wm() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
         "  if ((COMP_CWORD == 1)); then\n    words='" +
         names + "'\n  elif [[ $word == -* ]]; then\n    case ${COMP_WORDS[1]} in\n" + cases +
         "    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _wm wm\n";
}

std::string zsh_completions() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += fmt::format("    '{}:{}'\n", command.name, completion_hint(command.summary));
    cases += fmt::format("  {}) _arguments \\\n", command.name);
    for (const Flag& flag : completed_flags(command)) {
      const std::string value = flag.value.empty() ? "" : fmt::format(":{}:_files", flag.value);
      cases += fmt::format("    '*--{}{}[{}]{}' \\\n", flag.name, value.empty() ? "" : "=",
                           completion_hint(flag.help), value);
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return "#compdef wm\nif ((CURRENT == 2)); then\n  local -a known=(\n" + names +
         "  )\n  _describe command known\n  return\nfi\nshift words\n((CURRENT--))\n"
         "case $words[1] in\n" +
         cases + "esac\n";
}

std::string fish_completions() {
  std::string script;
  for (const Command& command : all_commands()) {
    script += fmt::format("complete -c wm -f -n __fish_use_subcommand -a {} -d '{}'\n",
                          command.name, completion_hint(command.summary));
    for (const Flag& flag : completed_flags(command)) {
      script += fmt::format("complete -c wm -n '__fish_seen_subcommand_from {}' -l {}{} -d '{}'\n",
                            command.name, flag.name, flag.value.empty() ? "" : " -r",
                            completion_hint(flag.help));
    }
  }
  return script;
}

void run_completions(const Arguments& arguments, Console& console) {
  const std::string& shell = arguments.positionals[0];
  if (shell != "bash" && shell != "zsh" && shell != "fish") {
    throw_usage(in_quotes(shell) + " is not bash, zsh or fish");
  }
  console.out.write(shell == "bash"  ? bash_completions()
                    : shell == "zsh" ? zsh_completions()
                                     : fish_completions());
}

}  // namespace

Command completions_command() {
  return {.name = "completions",
          .summary = "Print a script that completes commands and flags",
          .positionals = {"SHELL"},
          .description = "The shell is bash, zsh or fish.",
          .example = "wm completions bash > wm.bash",
          .run = run_completions};
}

}  // namespace wmark
