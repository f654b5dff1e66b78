#include "cli/help.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace wmark {
namespace {

constexpr size_t kLineWidth = 80;
constexpr size_t kHelpColumn = 26;

std::vector<std::string> split_at(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), separator);
}

// Continues `line` with `text`, and indents the lines that follow as far as it reached.
std::string wrapped(std::string line, std::string_view text) {
  const size_t indent = line.size();
  std::string done;
  for (const std::string& word : split_at(text, ' ')) {
    if (line.size() > indent && line.size() + 1 + word.size() > kLineWidth) {
      done += line + '\n';
      line.assign(indent, ' ');
    }
    line += line.size() > indent ? ' ' + word : word;
  }
  return done + line + '\n';
}

std::string flag_help(const Option& flag) {
  const std::string letter = flag.letter != '\0' ? fmt::format("-{}, ", flag.letter) : "";
  const std::string form = fmt::format("  {}--{} {}", letter, flag.name, flag.value.form);
  if (form.size() + 2 > kHelpColumn) {
    return form + '\n' + wrapped(std::string(kHelpColumn, ' '), flag.help);
  }
  return wrapped(fmt::format("{:<{}}", form, kHelpColumn), flag.help);
}

}  // namespace

std::string program_help() {
  std::string help =
      "wm: event-time aggregation that can account for every number it has published.\n\n"
      "Usage: wm COMMAND [flags]\n\nCommands:\n";
  for (const Command& command : all_commands()) {
    help += wrapped(fmt::format("  {:<12}", command.name), command.summary);
  }
  return help +
         "\nExample:\n"
         "  wm gen -o events.jsonl\n"
         "  wm tune events.jsonl --size 10m\n"
         "  wm run events.jsonl --size 10m --lateness 30s --replay --ledger job.db\n"
         "  wm explain job.db\n\n"
         "`wm COMMAND --help` lists a command's flags; `wm --version` prints the version.\n";
}

std::string command_help(const Command& command) {
  std::string help = fmt::format("Usage: wm {}", command.name);
  for (const std::string_view positional : command.positionals)
    help += fmt::format(" {}", positional);
  help += " [flags]\n\n" + wrapped("", fmt::format("{}. {}", command.summary, command.description));
  help += "\nExample:\n";
  for (const std::string& line : split_at(command.example, '\n')) help += "  " + line + '\n';
  for (const OptionGroup& group : command.groups) {
    help += '\n' + wrapped("", fmt::format("{}:", group.title));
    for (const Option& flag : group.options) help += flag.help.empty() ? "" : flag_help(flag);
  }
  return help + '\n' + flag_help(kConfigOption);
}

}  // namespace wmark
