#pragma once

#include <map>
#include <string>
#include <vector>

#include "input/file_options.hpp"
#include "input/input_source.hpp"
#include "input/sources/counted_files.hpp"

namespace wmark {

struct ListedFile {
  std::string path;  // As the user would spell it.
  FileStamp stamp;
  bool is_named = false;  // The user named it, and not just its folder.
  // Set for a file such as app.log.1 that is listed only because the user named app.log. It is when
  // the job first had app.log, and only records rotated away since then are read.
  std::optional<Time> rotated_since;
  // Its name is a rotated one, and the job has the log too. By itself, worker.1.log may be live.
  bool is_rotated = false;
  std::shared_ptr<MemoryTable> table;  // Set for a table in memory, whose label is `path`.
};

// The files that a job's sources lead to at one moment.
class SourceListing {
 public:
  SourceListing() = default;
  // Notes in `counted` what is passed over, and drops the notes of files that are gone.
  SourceListing(const std::vector<InputSource>& sources, const std::vector<std::string>& outputs,
                const FileOptions& options, CountedFiles& counted);

  [[nodiscard]] const std::vector<ListedFile>& files() const { return files_; }  // In order.
  // These return null if it is not listed.
  [[nodiscard]] const ListedFile* find(const std::string& absolute) const;
  [[nodiscard]] const ListedFile* find(const FileStamp& same_file) const;
  // Counted tables that are gone from a listed folder.
  [[nodiscard]] const std::vector<uint64_t>& vanished_tables() const { return vanished_tables_; }

 private:
  void add(ListedFile file);
  void add_rotated_forms(const std::string& path, const std::vector<std::string>& outputs,
                         FileSystem& system, CountedFiles& counted);

  std::vector<ListedFile> files_;
  std::map<std::string, size_t> by_path_;
  std::map<FileStamp::Identity, size_t> by_identity_;
  std::vector<uint64_t> vanished_tables_;
};

}  // namespace wmark
