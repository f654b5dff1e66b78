#include "sources/simulated_files.hpp"

#include <isa-l/igzip_lib.h>

#include "input/folder_order.hpp"
#include "input/sources/file_names.hpp"

namespace wmark::test {

class SimulatedFiles::OpenFile : public RegularFile {
 public:
  OpenFile(SimulatedFiles& files, Handle node) : files_(files), node_(std::move(node)) {}

  size_t read_at(int64_t offset, std::span<char> into) override {
    files_.before_call();
    if (offset >= std::ssize(node_->bytes)) return 0;
    return node_->bytes.copy(into.data(), into.size(), static_cast<size_t>(offset));
  }
  FileStamp stamp() override {
    files_.before_call();
    return node_->stamp;
  }
  std::string present_path() override {
    for (const auto& [path, node] : files_.names_) {
      if (node == node_) return path;
    }
    return "";
  }
  Writers writers() override {
    files_.before_call();
    if (!files_.traits_.tells_writers) return Writers::unknown;
    return node_->writers > 0 ? Writers::some : Writers::none;
  }

 private:
  SimulatedFiles& files_;
  Handle node_;
};

class SimulatedFiles::Watch : public FolderWatch {
 public:
  explicit Watch(const SimulatedFiles& files) : files_(files) {}

  void add(const std::string& /*path*/) override {}
  [[nodiscard]] uint64_t changes() const override { return ++changes_; }
  [[nodiscard]] uint64_t arrivals() const override {
    return files_.arrivals_ + static_cast<uint64_t>(files_.now_ / (2 * kSecond));
  }

 private:
  const SimulatedFiles& files_;
  mutable uint64_t changes_ = 0;
};

SimulatedFiles::Handle SimulatedFiles::create(const std::string& path) {
  remove(path);
  const int64_t device = path.starts_with("/mnt/a/") ? 1 : 2;
  int64_t inode = 1;
  while (!inodes_[{device, inode}].expired()) ++inode;
  const auto file = std::make_shared<Node>();
  // No two files are born within one tick and get the same inode.
  pass_time(4 * kMillisecond);
  file->stamp = {.inode = inode,
                 .is_regular = true,
                 .device = device,
                 .born_ns = traits_.tells_birth ? stamp_time() : 0};
  file->writers = 1;
  touch(*file);
  ++arrivals_;
  inodes_[{device, inode}] = file;
  return names_[path] = file;
}

SimulatedFiles::Handle SimulatedFiles::reopen(const std::string& path) {
  Handle file = find(path);
  if (!file) return create(path);
  ++file->writers;
  return file;
}

void SimulatedFiles::write(const Handle& file, size_t offset, std::string_view bytes) const {
  file->bytes.resize(std::max(file->bytes.size(), offset + bytes.size()));
  file->bytes.replace(offset, bytes.size(), bytes);
  touch(*file);
}

void SimulatedFiles::truncate(const Handle& file) const {
  file->bytes.clear();
  touch(*file);
}

void SimulatedFiles::rename(const std::string& from, const std::string& to) {
  const Handle file = names_[to] = names_.at(from);
  remove(from);
  file->stamp.changed_ns = stamp_time();
  ++arrivals_;
}

void SimulatedFiles::touch(Node& file) const {
  file.stamp.size = std::ssize(file.bytes);
  file.stamp.changed_ns = file.stamp.modified_ns = stamp_time();
}

SimulatedFiles::Handle SimulatedFiles::find(const std::string& path) const {
  const auto found = names_.find(path);
  return found == names_.end() ? nullptr : found->second;
}

Listing SimulatedFiles::list(const std::string& source,
                             const std::vector<std::string>& /*outputs*/) {
  before_call();
  if (find(source)) return {Listing::Kind::file, {source}};
  if (source != "/mnt/a" && source != "/mnt/b") return {};
  Listing listing{Listing::Kind::folder};
  for (const auto& [path, node] : names_) {
    if (!path.starts_with(source)) continue;
    if (path[path.rfind('/') + 1] == '.' || is_partial_download(path)) {
      listing.passed_over.emplace_back(path, "by its name");
    } else {
      listing.files.push_back(path);
    }
  }
  sort_by_arrival(listing.files);
  return listing;
}

std::vector<std::string> SimulatedFiles::namesakes(const std::string& path) {
  before_call();
  std::vector<std::string> paths;
  for (const auto& [other, node] : names_) {
    if (other != path && other.starts_with(path.substr(0, path.find('.')))) paths.push_back(other);
  }
  return paths;
}

FileStamp SimulatedFiles::stamp(const std::string& path) {
  before_call();
  const Handle file = find(path);
  return file ? file->stamp : FileStamp();
}

std::shared_ptr<RegularFile> SimulatedFiles::open(const std::string& path) {
  before_call();
  const Handle file = find(path);
  return file ? std::make_shared<OpenFile>(*this, file) : nullptr;
}

std::unique_ptr<FolderWatch> SimulatedFiles::watch(Doorbell& /*news*/) {
  return std::make_unique<Watch>(*this);
}

std::string gzipped(std::string text) {
  std::string packed(text.size() * 2 + 1024, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<uint8_t*>(text.data());
  stream->avail_in = static_cast<uint32_t>(text.size());
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = static_cast<uint32_t>(packed.size());
  isal_deflate_stateless(stream.get());
  packed.resize(stream->total_out);
  return packed;
}

}  // namespace wmark::test
