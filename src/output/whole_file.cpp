#include "output/whole_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "core/error.hpp"

namespace wmark {
namespace {

// Unlike `canonical`, this also follows a link to a file that does not exist yet.
std::filesystem::path end_of_links(std::filesystem::path path) {
  for (std::error_code absent; std::filesystem::is_symlink(path, absent);)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

}  // namespace

WholeFile::WholeFile(std::string path) : path_(std::move(path)) {
  struct stat earlier{};
  const bool exists = ::stat(path_.c_str(), &earlier) == 0;
  if (exists ? ::access(path_.c_str(), W_OK) != 0 : errno != ENOENT) throw_system_error(action());
  const bool names_descriptor = path_ == "/dev/stdout" || path_.starts_with("/dev/fd/");
  if (names_descriptor || (exists && !S_ISREG(earlier.st_mode))) {
    out_.emplace(path_);
    return;
  }
  target_ = end_of_links(std::filesystem::absolute(path_));
  draft_ = target_.parent_path() / fmt::format(".wm-{:08x}.part", std::random_device()());
  Descriptor draft = open_draft();
  descriptor_ = draft.number();
  // Some file systems have no modes to keep.
  if (exists) static_cast<void>(::fchmod(descriptor_, earlier.st_mode & ACCESSPERMS));
  out_.emplace(path_, std::move(draft));
}

WholeFile::~WholeFile() {
  if (draft_has_name_) ::unlink(draft_.c_str());
}

// A file with no name vanishes with a killed process, but not every file system has such files.
Descriptor WholeFile::open_draft() {
  int number = ::open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (number < 0) {
    number = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    draft_has_name_ = number >= 0;
  }
  return {number, action()};
}

void WholeFile::commit() {
  out_->flush();
  if (target_.empty()) return;
  out_->make_durable();
  const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
  if (!draft_has_name_ &&
      ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    throw_system_error(action());
  draft_has_name_ = true;
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) throw_system_error(action());
  draft_has_name_ = false;
}

}  // namespace wmark
