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
  bool dedupes = false;               // So files may overlap.
  bool is_recount = false;            // The history holds only the other files of a backfill.
  size_t identity_keys = ~size_t{0};  // A table's rows are known by this many key columns.

  // How the user has settled files that are unsure: all as new, or these as counted.
  bool rotated = false;
  std::vector<std::string> pass_over;
};

}  // namespace wmark
