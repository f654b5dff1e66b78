#include "cli/file_flags.hpp"

namespace wmark {

std::vector<Flag> file_job_flags() {
  return {
      {"follow", "", "Keep reading as files grow and are rotated."},
      {"rotated", "", "Read a file that has changed under its recorded position as a new file."}};
}

void read_file_job_flags(const Arguments& arguments, InputOptions& input) {
  FileOptions& files = input.files;
  files.follow = arguments.has("follow");
  if (files.follow && !input.order_by.empty())
    throw_usage("--order-by needs an input that ends, so not --follow");
  if (arguments.has("rotated") && !arguments.has("ledger")) throw_usage("--rotated needs --ledger");
  files.may_grow = files.follow || (arguments.has("ledger") && !arguments.has("final"));
  files.rotated = files.follow || arguments.has("rotated");
}

}  // namespace wmark
