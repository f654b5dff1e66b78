#include "input/bytes/file_system.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include "core/error.hpp"
#include "input/bytes/inotify_watch.hpp"

namespace wmark {
namespace {

class LocalFile : public RegularFile {
 public:
  LocalFile(Descriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  size_t read_at(int64_t offset, std::span<char> into) override {
    size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = ::pread(file_.number(), &into[done], into.size() - done,
                                    offset + static_cast<int64_t>(done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) throw_system_error("cannot read " + path_);
      if (count > 0) done += static_cast<size_t>(count);
    }
    return done;
  }

  FileStamp stamp() override { return stamp_of(file_); }

  std::string present_path() override {
    std::error_code unknown;
    const std::string path =
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file_.number()), unknown);
    return stamp_of(path).is_same_file(stamp()) ? path : "";
  }

  // Linux refuses a read lease on a file that is open for writing. It grants any only to the file's
  // owner or with CAP_LEASE, and not on every file system.
  Writers writers() override {
    // A writer that comes during the lease makes the kernel send a signal. SIGIO would kill.
    if (::fcntl(file_.number(), F_SETSIG, SIGURG) != 0) return Writers::unknown;
    if (::fcntl(file_.number(), F_SETLEASE, F_RDLCK) != 0)
      return errno == EAGAIN && !is_on_network() ? Writers::some : Writers::unknown;
    ::fcntl(file_.number(), F_SETLEASE, F_UNLCK);
    return Writers::none;
  }

 private:
  // There EAGAIN also means that the server has not delegated the file.
  [[nodiscard]] bool is_on_network() const {
    struct statfs system{};
    if (::fstatfs(file_.number(), &system) != 0) return false;
    const auto type = static_cast<uint32_t>(system.f_type);
    return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
  }

  Descriptor file_;
  std::string path_;
};

class LocalFileSystem : public FileSystem {
 public:
  Listing list(const std::string& source, const std::vector<std::string>& outputs) override {
    return list_source(source, outputs);
  }

  std::vector<std::string> namesakes(const std::string& path) override {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    const std::string name = std::filesystem::path(path).filename();
    const std::string start = name.substr(0, name.find('.'));
    std::vector<std::string> paths;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder / ".", unreadable)) {
      const std::string other = entry.path().filename();
      if (other != name && other.starts_with(start)) paths.push_back(folder / other);
    }
    return paths;
  }

  FileStamp stamp(const std::string& path) override { return stamp_of(path); }

  std::shared_ptr<RegularFile> open(const std::string& path) override {
    const int result = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (result < 0 && (errno == ENOENT || errno == ENOTDIR)) return nullptr;
    return std::make_shared<LocalFile>(Descriptor(result, "cannot open " + path), path);
  }

  size_t most_open_files() override {
    rlimit files{};
    return ::getrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur / 4 : 0;
  }

  std::unique_ptr<FolderWatch> watch(Doorbell& news) override { return make_inotify_watch(news); }
  Time now() override { return wall_clock(); }
};

}  // namespace

FileSystem& local_file_system() {
  static LocalFileSystem system;
  return system;
}

}  // namespace wmark
