#include <fmt/core.h>

#include "cli/help.hpp"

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

std::string manual_entry(const Option& flag) {
  if (flag.help.empty()) return "";
  const std::string letter = flag.letter != '\0' ? fmt::format("-{}, ", flag.letter) : "";
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                     roff_text(fmt::format("{}--{}", letter, flag.name)),
                     roff_text(flag.value.form), roff_text(flag.help));
}

}  // namespace

std::string man_page() {
  std::string page;
  page.append(".TH WM 1 \"\" \"wm " WMARK_VERSION
              "\"\n.SH NAME\n"
              "wm \\- event-time aggregation that can account for every number it has published\n"
              ".SH SYNOPSIS\n.B wm\n.I COMMAND\n[flags]\n.SH OPTIONS\nEvery command takes:\n");
  page.append(manual_entry(kConfigOption) + ".SH COMMANDS\n");
  for (const Command& command : all_commands()) {
    page.append(fmt::format(".SS wm {}", command.name));
    for (const std::string_view positional : command.positionals)
      page.append(' ' + roff_text(positional));
    page.append(fmt::format("\n{}.\n{}\n.PP\n.EX\n{}\n.EE\n", roff_text(command.summary),
                            roff_text(command.description), roff_text(command.example)));
    for (const OptionGroup& group : command.groups) {
      page.append(fmt::format(".PP\n{}:\n", roff_text(group.title)));
      for (const Option& flag : group.options) page.append(manual_entry(flag));
    }
  }
  page.append(
      ".SH EXIT STATUS\n0 success; 1 failure; 2 wrong usage; 3 an input does not exist;\n"
      "4 bad data; 5 a check found a problem.\n");
  return page;
}

}  // namespace wmark
