#include "input/sources/source_listing.hpp"

#include <algorithm>

#include "input/sources/file_names.hpp"

namespace wmark {

SourceListing::SourceListing(const std::vector<InputSource>& sources,
                             const std::vector<std::string>& outputs, const FileOptions& options,
                             CountedFiles& counted) {
  FileSystem& system = *options.system;
  std::vector<std::string> folders;
  for (const auto& [source, table] : sources) {
    if (table) {
      add({.path = source, .is_named = true, .table = table});
      continue;
    }
    const Listing listing = system.list(source, outputs);
    // A followed file is absent for a moment while it is rotated.
    if (listing.kind == Listing::Kind::absent && !options.follow) throw_no_such_file(source);
    const bool is_folder = listing.kind == Listing::Kind::folder;
    if (is_folder) folders.push_back(absolute_path(source + "/"));
    if (!is_folder && listing.kind != Listing::Kind::stream && !options.is_recount)
      add_rotated_forms(source, outputs, system, counted);
    for (const std::string& path : listing.files) {
      const bool is_stream = listing.kind == Listing::Kind::stream;
      add({path, is_stream ? FileStamp() : system.stamp(path), !is_folder});
    }
    for (const auto& [path, reason] : listing.passed_over)
      counted.set_note(absolute_path(path), FileNote{FileNote::Kind::passed_over, reason});
  }

  for (ListedFile& file : files_) {
    const std::string before = name_before_rotation(absolute_path(file.path));
    file.is_rotated = file.rotated_since ||
                      (!before.empty() &&
                       (find(before) != nullptr || !counted.last_found_at(before, {}).empty()));
  }

  std::vector<std::string> gone;
  for (const auto& [path, note] : counted.notes()) {
    if (find(path) == nullptr && system.stamp(path) == FileStamp()) gone.push_back(path);
  }
  for (const std::string& path : gone) counted.set_note(path, std::nullopt);
  if (options.follow) return;
  for (const auto& [id, file] : counted.all()) {
    const auto holds_it = [&path = file.path](const auto& folder) {
      return path.starts_with(folder);
    };
    if (file.is_table && !file.is_replaced && std::ranges::any_of(folders, holds_it) &&
        find(file.path) == nullptr && find(file.stamp) == nullptr) {
      vanished_tables_.push_back(id);
    }
  }
}

void SourceListing::add(ListedFile file) {
  const auto [place, is_new] = by_path_.try_emplace(absolute_path(file.path), files_.size());
  if (!is_new && file.stamp.is_regular) {
    if (!file.rotated_since) files_[place->second].rotated_since.reset();
    return;
  }
  if (file.stamp.is_regular) by_identity_.try_emplace(file.stamp.identity(), files_.size());
  files_.push_back(std::move(file));
}

// Lines that were rotated away before the job had read them are found only there.
void SourceListing::add_rotated_forms(const std::string& path,
                                      const std::vector<std::string>& outputs, FileSystem& system,
                                      CountedFiles& counted) {
  const Time since = counted.first_named_at(absolute_path(path), system.now());
  std::vector<ListedFile> forms;
  for (const std::string& other : system.namesakes(path)) {
    const std::string before = name_before_rotation(other);
    const FileStamp stamp = system.stamp(other);
    const auto was_log = [&](uint64_t id) {
      return counted.at(id).first_path == absolute_path(path);
    };
    if ((before.empty() || absolute_path(before) != absolute_path(path)) &&
        std::ranges::none_of(counted.last_found_at("", stamp), was_log)) {
      continue;
    }
    // Until something is counted, an old file cannot hold the rest of it.
    if (counted.all().empty() && stamp.modified_ns / 1000 <= since) continue;
    const auto is_it = [&](const auto& output) { return system.stamp(output).is_same_file(stamp); };
    if (stamp.is_regular && std::ranges::none_of(outputs, is_it))
      forms.push_back({other, stamp, false, since});
  }
  std::ranges::sort(forms, {}, [](const auto& form) { return form.stamp.modified_ns; });
  for (ListedFile& form : forms) add(std::move(form));
}

const ListedFile* SourceListing::find(const std::string& absolute) const {
  const auto found = by_path_.find(absolute);
  return found == by_path_.end() ? nullptr : &files_[found->second];
}

const ListedFile* SourceListing::find(const FileStamp& same_file) const {
  const auto found = by_identity_.find(same_file.identity());
  return found == by_identity_.end() ? nullptr : &files_[found->second];
}

}  // namespace wmark
