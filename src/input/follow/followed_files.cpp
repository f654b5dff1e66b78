#include "input/follow/followed_files.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "input/follow/folder_watch.hpp"
#include "input/follow/followed_file.hpp"
#include "input/paths.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {
namespace {

// Stands for the files that are still to come, so that the input neither ends nor stops counting
// silence while there are none.
class AwaitedFiles : public Cursor {
 public:
  State refill(InputListener& /*listener*/) override { return State::starved; }
  bool save_position() override { return true; }
};

// A listed file, as it was when last examined.
struct Candidate {
  FileStamp stamp;
  uint64_t fingerprint = 0;
  bool is_archive = false;
  bool is_due = true;  // Not if it has been read whole, or cannot be read as it is.
  bool was_announced = false;
};

// Rotation makes copies, and a copy is whole once its original is truncated or deleted. So a file
// that begins like one that is being read waits until that has ended. The history then has it go on
// from where the original stopped.
class FileFeed : public Feed {
 public:
  FileFeed(const InputOptions& options, CursorContext context, Merge& merge)
      : options_(options), context_(std::move(context)), merge_(merge), watch_(merge.news()) {
    merge_.add(std::make_unique<AwaitedFiles>(), options.files.side);
  }
  ~FileFeed() override { merge_.remove(options_.files.side); }

  void attend() override {
    const size_t ended = std::erase_if(open_, [](const auto* file) { return !file->is_open(); });
    const uint64_t arrivals = watch_.arrivals();
    if (std::exchange(arrivals_seen_, arrivals) == arrivals && ended == 0) return;
    update_candidates();
    std::vector<std::pair<std::string, Candidate*>> due;
    for (auto& [path, candidate] : candidates_) {
      if (candidate.is_due) due.emplace_back(path, &candidate);
    }
    for (const auto& [path, candidate] : due) {
      // Of files that begin alike, the original is the longest that is not compressed.
      const auto outranks = [&mine = *candidate](const auto& other) {
        return other.second->fingerprint == mine.fingerprint &&
               std::pair(!other.second->is_archive, other.second->stamp.size) >
                   std::pair(!mine.is_archive, mine.stamp.size);
      };
      if (candidate->stamp.size == 0 || std::ranges::none_of(due, outranks)) {
        admit(path, *candidate);
      } else if (original_of(*candidate) == nullptr) {
        arrivals_seen_ = 0;
      }
    }
  }

 private:
  std::vector<std::string> list_files() {
    namespace fs = std::filesystem;
    std::vector<std::string> files;
    std::set<fs::path> folders;
    std::error_code absent;
    for (const std::string& source : options_.sources) {
      if (is_stream(source)) continue;
      const fs::path path = fs::absolute(source);
      watch_.add(fs::is_directory(path, absent) ? path : path.parent_path());
      try {
        std::ranges::move(expand_paths({source}, options_.outputs), std::back_inserter(files));
      } catch (const Error& error) {
        // A file is absent for a moment while it is rotated.
        if (error.kind() != ErrorKind::not_found) throw;
      }
    }
    for (const std::string& file : files) folders.insert(fs::canonical(file, absent).parent_path());
    for (const fs::path& folder : folders) watch_.add(folder);
    return files;
  }

  void update_candidates() {
    std::set<int64_t> being_read;
    for (const FollowedFile* file : open_) being_read.insert(file->reader().file().stamp().inode);
    std::set<int64_t> listed;
    std::map<std::string, Candidate> known = std::exchange(candidates_, {});
    for (const std::string& path : list_files()) {
      const FileStamp stamp = stamp_of(path);
      if (!stamp.is_regular || !listed.insert(stamp.inode).second) continue;
      Candidate& candidate = candidates_[path] = known[path];
      if (being_read.contains(stamp.inode)) {
        candidate.is_due = false;
      } else if (candidate.stamp != stamp) {
        examine(path, candidate);
      }
    }
    for (FollowedFile* file : open_)
      file->set_listed(listed.contains(file->reader().file().stamp().inode));
  }

  void examine(const std::string& path, Candidate& candidate) const {
    candidate = {
        .stamp = stamp_of(path), .is_due = false, .was_announced = candidate.was_announced};
    try {
      if (table_format_of(path)) {
        candidate.is_due = true;  // Its reader says why it cannot be followed.
        return;
      }
      const InputFile file(path);
      BlockReader blocks(bytes_of(file), {file.name(), false, true}, options_.files.read);
      candidate.fingerprint = blocks.fingerprint();
      candidate.is_archive = blocks.is_archive();
      // An archive cannot be taken up again where it was cut short, so it must be whole.
      for (Block block; candidate.is_archive && blocks.read(block);) {
      }
      candidate.is_due = true;
    } catch (const InputFault& fault) {
      if (!std::exchange(candidate.was_announced, true))
        context_.notify(path + ": " + fault.what() + "; it waits until it changes");
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
    }
  }

  [[nodiscard]] const FollowedFile* original_of(const Candidate& candidate) const {
    const auto original = std::ranges::find_if(open_, [&](const FollowedFile* file) {
      return file->reader().fingerprint() == candidate.fingerprint;
    });
    return original != open_.end() && candidate.stamp.size > 0 ? *original : nullptr;
  }

  void admit(const std::string& path, Candidate& candidate) {
    if (const FollowedFile* original = original_of(candidate)) {
      if (std::exchange(candidate.was_announced, true)) return;
      context_.notify(path + " begins like " + original->reader().file().name() +
                      ", so it is taken for a copy, and waits until that is deleted or truncated");
      return;
    }
    std::unique_ptr<FollowedFile> file;
    try {
      file = std::make_unique<FollowedFile>(path, context_, watch_.changes());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_found) throw;
      return;
    }
    const FileReader& reader = file->reader();
    if (reader.file().stamp().inode != candidate.stamp.inode ||
        reader.fingerprint() != candidate.fingerprint) {
      arrivals_seen_ = 0;  // It has changed since it was examined.
      return;
    }
    candidate.is_due = false;
    if (options_.files_are_partitions) file->partition = path;
    open_.push_back(file.get());
    merge_.add(std::move(file), options_.files.side);
  }

  const InputOptions& options_;
  CursorContext context_;
  Merge& merge_;
  FolderWatch watch_;
  uint64_t arrivals_seen_ = 0;
  std::vector<FollowedFile*> open_;
  std::map<std::string, Candidate> candidates_;
};

}  // namespace

std::unique_ptr<Feed> make_file_feed(const InputOptions& options, const CursorContext& context,
                                     Merge& merge) {
  return std::make_unique<FileFeed>(options, context, merge);
}

}  // namespace wmark
