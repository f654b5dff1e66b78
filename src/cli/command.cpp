#include "cli/command.hpp"

#include <algorithm>

#include "cli/commands/commands.hpp"

namespace wmark {

const Flag* Command::flag_spelled(std::string_view word) const {
  const auto is_it = [&](const Flag& flag) {
    return word.starts_with("--") ? word.substr(2) == flag.name
                                  : word.size() == 2 && word[0] == '-' && word[1] == flag.letter;
  };
  for (const FlagGroup& group : groups) {
    const auto flag = std::ranges::find_if(group.flags, is_it);
    if (flag != group.flags.end()) return &*flag;
  }
  return is_it(kConfigFlag) ? &kConfigFlag : nullptr;
}

std::vector<Flag> Command::public_flags() const {
  std::vector<Flag> flags{{"help", "", "Show the flags and an example."}, kConfigFlag};
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      if (!flag.help.empty()) flags.push_back(flag);
    }
  }
  return flags;
}

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands{
      run_command(),          //
      join_command(),         //
      show_command(),         //
      explain_command(),      //
      backfill_command(),     //
      status_command(),       //
      sources_command(),      //
      verify_command(),       //
      skew_command(),         //
      watermark_command(),    //
      windows_command(),      //
      late_command(),         //
      agg_command(),          //
      close_command(),        //
      tune_command(),         //
      report_command(),       //
      gen_command(),          //
      completions_command(),  //
      manual_command(),       //
  };
  return kCommands;
}

}  // namespace wmark
