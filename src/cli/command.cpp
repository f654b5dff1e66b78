#include "cli/command.hpp"

#include "cli/commands/commands.hpp"

namespace wmark {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands{
      run_command(),          //
      join_command(),         //
      show_command(),         //
      explain_command(),      //
      backfill_command(),     //
      status_command(),       //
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
