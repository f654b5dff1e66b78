#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/bytes/file_system.hpp"
#include "input/options.hpp"
#include "input/source_history.hpp"

namespace wmark {

struct FileOptions {
  ReadOptions read;
  bool follow = false;
  std::optional<size_t> side;  // Of a join. Each side has its own history, even of one file.

  // With a history, only what is new is read. The rest applies only then.
  SourceHistory* history = nullptr;
  FileSystem* system = &local_file_system();
  bool may_grow = false;              // An unfinished last line waits for its end.
  bool dedupes = false;               // The job has --dedupe, so files may overlap.
  bool is_recount = false;            // The history holds only the other files of a backfill.
  size_t identity_keys = ~size_t{0};  // How many key columns go into the hash of an event.

  // For files that may or may not have been counted: --rotated reads them all as new, and
  // --pass-over takes the named ones as counted.
  bool rotated = false;
  std::vector<std::string> pass_over;
};

}  // namespace wmark
