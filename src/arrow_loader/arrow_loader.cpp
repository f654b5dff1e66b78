#include "arrow_loader/arrow_loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/error.hpp"

namespace wmark {

const void* find_in_arrow_module(const char* name, const std::string& need) {
  std::error_code absent;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", absent).parent_path();
  for (const char* place : {"wmark_arrow.so", "../lib/wmark/wmark_arrow.so"}) {
    if (folder.empty() || !std::filesystem::exists(folder / place, absent)) continue;
    void* const module = ::dlopen((folder / place).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (const void* const found = module != nullptr ? ::dlsym(module, name) : nullptr) return found;
    throw Error(ErrorKind::failure, fmt::format("{} needs Apache Arrow, which cannot be loaded: {}",
                                                need, ::dlerror()));
  }
  throw Error(ErrorKind::failure,
              fmt::format("{0} needs wmark_arrow.so, which is neither in {1} nor in "
                          "{1}/../lib/wmark: this program was moved without it, or built without "
                          "Apache Arrow; use the wm of `make install`, the .deb or pip",
                          need, folder.string()));
}

}  // namespace wmark
