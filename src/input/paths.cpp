#include "input/paths.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "input/folder_order.hpp"
#include "input/lake_tables.hpp"
#include "input/sources/file_names.hpp"

namespace wmark {
namespace {

namespace fs = std::filesystem;

bool is_output(const fs::path& path, const std::vector<std::string>& outputs) {
  std::error_code absent;
  return std::ranges::any_of(outputs, [&](const std::string& output) {
    return fs::is_regular_file(output, absent) && fs::equivalent(path, output, absent);
  });
}

// logrotate's `olddir` is a folder beside the logs. If the files from `begin` on are such a
// folder's, they move in front of the first of those logs.
void put_before_their_logs(std::vector<std::string>& files, size_t begin,
                           const std::unordered_set<std::string>& logs) {
  const auto below = files.begin() + static_cast<ptrdiff_t>(begin);
  for (auto file = below; file != files.end() && !logs.empty(); ++file) {
    const fs::path before = name_before_rotation(*file);
    const auto log = logs.find(before.parent_path().parent_path() / before.filename());
    if (before.empty() || log == logs.end()) continue;
    std::rotate(std::find(files.begin(), below, *log), below, files.end());
    return;
  }
}

// `seen` keeps a link such as `latest` from counting a file twice, or from leading in a circle.
void add_folder(const fs::path& folder, const std::vector<std::string>& outputs,
                std::set<std::string>& seen, Listing& listing) {
  std::error_code error;
  const fs::path real_folder = fs::canonical(folder, error);
  seen.insert(real_folder);
  refuse_lake_table(folder);
  std::unordered_map<std::string, fs::directory_entry> entries;
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    entries.emplace(names.emplace_back(entry.path().filename()), entry);
  // Its parent may have been listed just before it was removed.
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error(ErrorKind::failure, "cannot list " + folder.string() + ": " + error.message());
  sort_by_arrival(names);
  std::unordered_set<std::string> own_files;
  for (const std::string& name : names) {
    const fs::directory_entry& entry = entries.at(name);
    const bool is_hidden = name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
    if (is_hidden || is_partial_download(name)) {
      listing.passed_over.emplace_back(entry.path(),
                                       is_hidden ? "its name begins with a dot or an underscore"
                                                 : "its name says that it is still being written");
      continue;
    }
    if (!seen.insert(entry.is_symlink(error) ? fs::canonical(entry, error) : real_folder / name)
             .second)
      continue;
    if (entry.is_directory(error)) {
      if (entry.is_symlink(error)) refuse_part_of_lake_table(entry);
      const size_t begin = listing.files.size();
      add_folder(entry, outputs, seen, listing);
      put_before_their_logs(listing.files, begin, own_files);
    } else if (entry.is_regular_file(error) && !is_output(entry, outputs)) {
      own_files.insert(listing.files.emplace_back(entry.path()));
    }
  }
}

}  // namespace

Listing list_source(const std::string& source, const std::vector<std::string>& outputs) {
  std::error_code error;
  const fs::file_type type = source == "-" ? fs::file_type::fifo : fs::status(source, error).type();
  if (type == fs::file_type::not_found) return {};
  if (is_output(source == "-" ? "/dev/stdin" : source, outputs))
    throw Error(ErrorKind::usage, source + " is both an input and an output");
  if (type != fs::file_type::directory)
    return {type == fs::file_type::regular ? Listing::Kind::file : Listing::Kind::stream, {source}};
  Listing listing{Listing::Kind::folder};
  std::set<std::string> seen;
  refuse_part_of_lake_table(source);
  add_folder(source, outputs, seen, listing);
  return listing;
}

std::vector<InputSource> expand_sources(const std::vector<InputSource>& sources,
                                        const std::vector<std::string>& outputs) {
  std::vector<InputSource> files;
  for (const InputSource& source : sources) {
    if (source.table) {
      files.push_back(source);
      continue;
    }
    const Listing listing = list_source(source.name, outputs);
    if (listing.kind == Listing::Kind::absent) throw_no_such_file(source.name);
    files.insert(files.end(), listing.files.begin(), listing.files.end());
  }
  return files;
}

}  // namespace wmark
