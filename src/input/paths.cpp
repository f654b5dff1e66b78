#include "input/paths.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {
namespace {

namespace fs = std::filesystem;

bool is_output(const fs::path& path, const std::vector<std::string>& outputs) {
  std::error_code absent;
  return std::ranges::any_of(outputs, [&](const std::string& output) {
    return fs::is_regular_file(output, absent) && fs::equivalent(path, output, absent);
  });
}

// `seen` keeps a link such as `latest` from counting a file twice, or from leading in a circle.
void add_folder(const fs::path& folder, const std::vector<std::string>& outputs,
                std::set<std::string>& seen, std::vector<std::string>& files) {
  std::error_code error;
  const fs::path real_folder = fs::canonical(folder, error);
  seen.insert(real_folder);
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error)
    throw Error(ErrorKind::failure, "cannot list " + folder.string() + ": " + error.message());
  std::ranges::sort(entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name.starts_with('_')) continue;
    if (!seen.insert(entry.is_symlink(error) ? fs::canonical(entry, error) : real_folder / name)
             .second)
      continue;
    if (entry.is_directory(error)) {
      add_folder(entry, outputs, seen, files);
    } else if (entry.is_regular_file(error) && !is_output(entry, outputs)) {
      files.push_back(entry.path());
    }
  }
}

}  // namespace

std::vector<std::string> expand_paths(const std::vector<std::string>& sources,
                                      const std::vector<std::string>& outputs) {
  std::vector<std::string> files;
  for (const std::string& source : sources) {
    std::error_code error;
    const fs::file_type type = source == "-" || MountedTable::find(source)
                                   ? fs::file_type::fifo
                                   : fs::status(source, error).type();
    if (type == fs::file_type::not_found) throw_no_such_file(source);
    if (is_output(source == "-" ? "/dev/stdin" : source, outputs)) {
      throw Error(ErrorKind::usage, source + " is both an input and an output");
    }
    if (type == fs::file_type::directory) {
      std::set<std::string> seen;
      add_folder(source, outputs, seen, files);
    } else {
      files.push_back(source);
    }
  }
  return files;
}

}  // namespace wmark
