#include "cli/command.hpp"

#include "cli/commands/commands.hpp"

namespace wmark {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands{
      skew_command(),       //
      watermark_command(),  //
      windows_command(),    //
      late_command(),       //
      agg_command(),        //
      close_command(),      //
      tune_command(),       //
      report_command(),     //
      gen_command(),        //
  };
  return kCommands;
}

}  // namespace wmark
