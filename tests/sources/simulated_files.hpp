#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "input/bytes/file_system.hpp"

namespace wmark::test {

// Files in memory, under /mnt/a and /mnt/b. Those are two devices that number their inodes alike,
// and use a number again as soon as it is free. The clock moves only when told to.
class SimulatedFiles : public FileSystem {
 public:
  struct Node {
    std::string bytes;
    FileStamp stamp;
    int writers = 0;
  };
  using Handle = std::shared_ptr<Node>;

  struct Traits {
    bool tells_birth = true;
    bool tells_writers = true;
    size_t most_open_files = 100;
  };

  explicit SimulatedFiles(Traits traits) : traits_(traits) {}

  // What other programs do. A file is open for writing from `create` or `reopen` until `close`.
  Handle create(const std::string& path);
  Handle reopen(const std::string& path);
  static void close(const Handle& file) { --file->writers; }
  void write(const Handle& file, size_t offset, std::string_view bytes) const;
  void append(const Handle& file, std::string_view bytes) const {
    write(file, file->bytes.size(), bytes);
  }
  void truncate(const Handle& file) const;
  void rename(const std::string& from, const std::string& to);
  void remove(const std::string& path) { names_.erase(path); }
  void pass_time(Duration length) { now_ += length; }
  [[nodiscard]] Handle find(const std::string& path) const;
  [[nodiscard]] const std::map<std::string, Handle>& names() const { return names_; }

  // Runs before each call of the job's, so that others can act between any two.
  std::function<void()> before_call = [] {};

  Listing list(const std::string& source, const std::vector<std::string>& outputs) override;
  std::vector<std::string> namesakes(const std::string& path) override;
  FileStamp stamp(const std::string& path) override;
  std::shared_ptr<RegularFile> open(const std::string& path) override;
  size_t most_open_files() override { return traits_.most_open_files; }
  std::unique_ptr<FolderWatch> watch(Doorbell& news) override;
  Time now() override { return now_; }

 private:
  class OpenFile;
  class Watch;

  // As on Linux, stamps move in steps of a few milliseconds.
  [[nodiscard]] int64_t stamp_time() const { return floor_to(now_, 4 * kMillisecond) * 1000; }
  void touch(Node& file) const;

  Traits traits_;
  Time now_ = 1'800'000'000 * kSecond;
  uint64_t arrivals_ = 1;
  std::map<std::string, Handle> names_;
  std::map<std::pair<int64_t, int64_t>, std::weak_ptr<Node>> inodes_;
};

[[nodiscard]] std::string gzipped(std::string text);

}  // namespace wmark::test
