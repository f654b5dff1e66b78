#include <fmt/core.h>

#include "cli/commands/commands.hpp"

namespace wmark {
namespace {

// Text in which no line is taken for a request.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '`': escaped += "\\(ga"; break;
      case '\n': escaped += "\n\\&"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string manual_entry(const Flag& flag) {
  if (flag.help.empty()) return "";
  const std::string letter = flag.letter != '\0' ? fmt::format("-{}, ", flag.letter) : "";
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                     roff_text(fmt::format("{}--{}", letter, flag.name)), roff_text(flag.value),
                     roff_text(flag.help));
}

void run_manual(const Arguments& /*arguments*/, Console& console) {
  Output& out = console.out;
  out.write(".TH WM 1 \"\" \"wm " WMARK_VERSION
            "\"\n.SH NAME\n"
            "wm \\- event-time aggregation that can account for every number it has published\n"
            ".SH SYNOPSIS\n.B wm\n.I COMMAND\n[flags]\n.SH OPTIONS\nEvery command takes:\n");
  out.write(manual_entry(kConfigFlag) + ".SH COMMANDS\n");
  for (const Command& command : all_commands()) {
    out.write(fmt::format(".SS wm {}", command.name));
    for (const std::string_view positional : command.positionals)
      out.write(' ' + roff_text(positional));
    out.write(fmt::format("\n{}.\n{}\n.PP\n.EX\n{}\n.EE\n", roff_text(command.summary),
                          roff_text(command.description), roff_text(command.example)));
    for (const FlagGroup& group : command.groups) {
      out.write(fmt::format(".PP\n{}:\n", roff_text(group.title)));
      for (const Flag& flag : group.flags) out.write(manual_entry(flag));
    }
  }
  out.write(
      ".SH EXIT STATUS\n0 success; 1 failure; 2 wrong usage; 3 an input does not exist;\n"
      "4 bad data; 5 a check found a problem.\n");
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .description = "Read it with `wm manual | man -l -`.",
          .example = "wm manual > wm.1",
          .run = run_manual};
}

}  // namespace wmark
