#include "cli/file_flags.hpp"

namespace wmark {

std::vector<Flag> file_job_flags() {
  return {
      {"follow", "", "Keep reading as files grow and are rotated."},
      {"rotated", "", "Take a file that may repeat or change counted records as new, and read it."},
      {"pass-over", "FILE",
       "Where this file is unsure, or no input, take what it holds now as counted. May repeat."}};
}

void read_file_job_flags(const Arguments& arguments, InputOptions& input) {
  FileOptions& files = input.files;
  files.follow = arguments.has("follow");
  if (files.follow && !input.order_by.empty())
    throw_usage("--order-by needs an input that ends, so not --follow");
  for (const std::string flag : {"rotated", "pass-over"}) {
    if (arguments.has(flag) && !arguments.has("ledger") && !files.follow)
      throw_usage("--" + flag + " needs --ledger or --follow");
  }
  files.may_grow = files.follow || (arguments.has("ledger") && !arguments.has("final"));
  files.dedupes = arguments.has("dedupe");
  files.rotated = arguments.has("rotated");
  files.pass_over = arguments.all("pass-over");
}

}  // namespace wmark
