#include "cli/dedupe_flags.hpp"

#include <absl/strings/str_join.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace wmark {

FlagGroup dedupe_flags() {
  return {
      "Duplicates",
      {{"dedupe", "FIELDS",
        "Count a repeat of these values as a duplicate, and otherwise ignore it. Holds about 40 "
        "bytes in memory for each recent event, and 3 for each older one."},
       {"dedupe-within", "D",
        "Remember a value until the watermark is D past it (default: for as long as its windows "
        "can change, and at least 24h)."},
       {"memory", "SIZE",
        "Stop if open windows, partitions and remembered values need more (default: half of the "
        "machine's)."}}};
}

std::string read_dedupe_fields(const Arguments& arguments) {
  return absl::StrJoin(arguments.list("dedupe"), ",");
}

std::optional<DedupeSpec> read_dedupe_flags(const Arguments& arguments, Projection& projection) {
  if (arguments.has("dedupe-within") && !arguments.has("dedupe"))
    throw_usage("--dedupe-within needs --dedupe");
  if (!arguments.has("dedupe")) return std::nullopt;
  const std::vector<std::string> fields = arguments.list("dedupe");
  DedupeSpec spec{projection.add_identity(fields), fields.size() > 1};
  if (arguments.has("dedupe-within"))
    spec.within = arguments.duration("dedupe-within", Arguments::Least::above_zero);
  spec.memory = std::min(spec.memory, read_memory_flag(arguments) / 4);
  return spec;
}

size_t read_memory_flag(const Arguments& arguments) {
  if (arguments.has("memory")) return static_cast<size_t>(arguments.bytes("memory", 0));
  auto memory = static_cast<size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (size_t limit = 0; std::ifstream(path) >> limit) memory = std::min(memory, limit);
  }
  return memory / 2;
}

}  // namespace wmark
