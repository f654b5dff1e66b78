#include "kafka/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/error.hpp"

namespace wmark {
namespace {

// The folder of the binary that contains this code: the program, C++ library or Python module.
std::filesystem::path own_folder() {
  Dl_info symbol{};
  void* map = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, &map, RTLD_DL_LINKMAP);
  const std::string_view name = map != nullptr ? static_cast<link_map*>(map)->l_name : "";
  std::error_code absent;
  return std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name, absent).parent_path();
}

std::string library_path() {
  const char* const chosen = std::getenv("WMARK_LIBRDKAFKA");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  if (!WMARK_BUNDLES_LIBRDKAFKA) return "librdkafka.so.1";
  const std::filesystem::path folder = own_folder();
  // Beside this file, or in lib/wmark as seen from bin, lib or lib/ARCHITECTURE.
  for (const char* place : {".", "../lib/wmark", "../wmark"}) {
    const std::filesystem::path path = folder / place / "wmark_rdkafka.so";
    if (std::error_code absent; !folder.empty() && std::filesystem::exists(path, absent))
      return path;
  }
  throw Error(ErrorKind::failure,
              fmt::format("Kafka needs wmark_rdkafka.so, which is neither in {0} nor in "
                          "{0}/../lib/wmark; install wmark again, or name a librdkafka in "
                          "WMARK_LIBRDKAFKA",
                          folder.string()));
}

}  // namespace

void* find_kafka_function(const char* name) {
  static void* const library = [] {
    void* const loaded = ::dlopen(library_path().c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (loaded != nullptr) return loaded;
    throw Error(ErrorKind::failure, fmt::format("cannot load librdkafka: {}", ::dlerror()));
  }();
  void* const function = ::dlsym(library, name);
  if (function != nullptr) return function;
  throw Error(ErrorKind::failure, fmt::format("cannot use librdkafka: {}", ::dlerror()));
}

}  // namespace wmark
