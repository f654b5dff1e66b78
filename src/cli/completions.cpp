#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "cli/help.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

// "a b" for a value such as a|b|D, whose capitals stand for what cannot be completed.
std::string choices_of(const Option& flag) {
  std::vector<std::string> words = absl::StrSplit(std::string(flag.value.form), '|');
  std::erase_if(words, [](const std::string& word) { return word.empty() || word[0] < 'a'; });
  return absl::StrJoin(words, " ");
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
    std::string flags;
    for (const Option& flag : command.public_options()) {
      flags += fmt::format(" --{}", flag.name);
      if (const std::string choices = choices_of(flag); !choices.empty())
        cases += fmt::format("    '{} --{} '*) words='{}' ;;\n", command.name, flag.name, choices);
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, flags);
  }
  // Bash splits --format=json into three words.
  return fmt::format(R"(_wm() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  ((COMP_CWORD == 1)) && words='{}'
  case "${{COMP_WORDS[1]}} $before $word" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _wm wm
)",
                     names, cases);
}

std::string zsh_completions() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += fmt::format("      '{}:{}'\n", command.name, completion_hint(command.summary));
    cases += fmt::format("    {}) _arguments \\\n", command.name);
    for (const Option& flag : command.public_options()) {
      const std::string choices = choices_of(flag);
      const std::string action = choices.empty() ? "_files" : '(' + choices + ')';
      const bool is_switch = flag.is_switch();
      cases += fmt::format("      '*--{}{}[{}]{}' \\\n", flag.name, is_switch ? "" : "=",
                           completion_hint(flag.help), is_switch ? "" : ":value:" + action);
    }
    cases += "      '*:file:_files' ;;\n";
  }
  // The last line lets it be either loaded from $fpath or sourced.
  return fmt::format(R"(#compdef wm
_wm() {{
  if ((CURRENT == 2)); then
    local -a known=(
{}    )
    _describe command known
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _wm ]]; then _wm "$@"; else compdef _wm wm; fi
)",
                     names, cases);
}

std::string fish_completions() {
  std::string script;
  for (const Command& command : all_commands()) {
    script += fmt::format("complete -c wm -f -n __fish_use_subcommand -a {} -d '{}'\n",
                          command.name, completion_hint(command.summary));
    for (const Option& flag : command.public_options()) {
      const std::string choices = choices_of(flag);
      const std::string value = choices.empty() ? " -r" : " -x -a '" + choices + "'";
      script += fmt::format("complete -c wm -n '__fish_seen_subcommand_from {}' -l {}{} -d '{}'\n",
                            command.name, flag.name, flag.is_switch() ? "" : value,
                            completion_hint(flag.help));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell) {
  if (shell == "bash") return bash_completions();
  if (shell == "zsh") return zsh_completions();
  if (shell == "fish") return fish_completions();
  throw_usage(in_quotes(shell) + " is not bash, zsh or fish");
}

}  // namespace wmark
