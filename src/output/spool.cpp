#include "output/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"

namespace wmark {

bool Spool::push(std::string_view bytes) {
  if (file_.number() < 0) {
    std::error_code no_folder;
    std::string name = std::filesystem::temp_directory_path(no_folder) / "wmark-XXXXXX";
    const int made = no_folder ? -1 : ::mkostemp(name.data(), O_CLOEXEC);
    if (made < 0) return false;
    file_ = Descriptor(made, "");
    ::unlink(name.c_str());
  }
  if (empty()) begin_ = end_ = 0;
  if (::pwrite(file_.number(), bytes.data(), bytes.size(), end_) != std::ssize(bytes)) return false;
  end_ += std::ssize(bytes);
  return true;
}

std::string_view Spool::pop(size_t most) {
  popped_.resize(std::min(most, static_cast<size_t>(end_ - begin_)));
  if (!empty() &&
      ::pread(file_.number(), popped_.data(), popped_.size(), begin_) != std::ssize(popped_)) {
    throw_system_error("cannot read a temporary file");
  }
  begin_ += std::ssize(popped_);
  return popped_;
}

}  // namespace wmark
