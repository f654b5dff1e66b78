#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/doorbell.hpp"
#include "core/file.hpp"
#include "core/time.hpp"
#include "input/paths.hpp"

// The file operations of a job that tracks what it has read. Tests replace them with a simulation.
namespace wmark {

// An open regular file, whatever becomes of its name.
class RegularFile {
 public:
  enum class Writers { none, some, unknown };

  RegularFile() = default;
  RegularFile(const RegularFile&) = delete;
  RegularFile& operator=(const RegularFile&) = delete;
  virtual ~RegularFile() = default;

  // Returns less than was asked for only at the end of the file.
  virtual size_t read_at(int64_t offset, std::span<char> into) = 0;
  [[nodiscard]] virtual FileStamp stamp() = 0;
  // The absolute path that it has now, or "" if it is deleted.
  [[nodiscard]] virtual std::string present_path() = 0;
  // Whether any process has it open for writing.
  [[nodiscard]] virtual Writers writers() = 0;
};

// Tells of changes in folders.
class FolderWatch {
 public:
  FolderWatch() = default;
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;
  virtual ~FolderWatch() = default;

  // Watches a folder, or the folder that holds a file. Doing so again does no harm.
  virtual void add(const std::string& path) = 0;
  // Two counters: of all changes, and of those that may have added a file. Both also rise every few
  // seconds, in case a change was missed.
  [[nodiscard]] virtual uint64_t changes() const = 0;
  [[nodiscard]] virtual uint64_t arrivals() const = 0;
};

class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  // See list_source.
  [[nodiscard]] virtual Listing list(const std::string& source,
                                     const std::vector<std::string>& outputs) = 0;
  // The paths in the same folder that begin with the name of this one, up to its first dot.
  [[nodiscard]] virtual std::vector<std::string> namesakes(const std::string& path) = 0;
  [[nodiscard]] virtual FileStamp stamp(const std::string& path) = 0;
  // Null if there is no such file.
  [[nodiscard]] virtual std::shared_ptr<RegularFile> open(const std::string& path) = 0;
  // How many files a job may keep open, leaving room for all else.
  [[nodiscard]] virtual size_t most_open_files() = 0;
  // The watch rings `news` when its counts rise.
  [[nodiscard]] virtual std::unique_ptr<FolderWatch> watch(Doorbell& news) = 0;
  // On the clock that stamps files.
  [[nodiscard]] virtual Time now() = 0;
};

[[nodiscard]] FileSystem& local_file_system();

}  // namespace wmark
