#include "input/follow/followed_files.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/text.hpp"
#include "input/follow/file_partitions.hpp"
#include "input/follow/followed_file.hpp"
#include "input/formats/detect.hpp"
#include "input/sources/file_names.hpp"

namespace wmark {
namespace {

using Outcome = Admission::Outcome;

// A writer goes on in a file that was renamed until it is told to open the new one.
constexpr Duration kLongestHandover = 5 * kMinute;

// A cursor that is always starved. It keeps the Merge from ending, and silence being counted, while
// no file is being read.
class AwaitedFiles : public Cursor {
 public:
  State refill(InputListener& listener) override {
    if (std::exchange(has_file_ended, false)) listener.on_file_end();
    return State::starved;
  }
  bool save_position() override { return true; }

  bool has_file_ended = false;
};

// One file, under whatever name.
struct WatchedFile {
  ListedFile listed;
  size_t place = 0;         // In the last listing, which is in the order of arrival.
  bool is_archive = false;  // These two by its name.
  bool is_rotated = false;
  bool is_known = false;  // Records have been counted from it.
  bool is_in_sources = true;
  bool is_deleted = false;
  // Kept for a live log, so that its last lines can be read after it is moved away or deleted.
  std::shared_ptr<RegularFile> descriptor;

  Outcome outcome = Outcome::is_absent;  // `read` for as long as it has a cursor.
  FileStamp stamp;                       // At the last look.
  Time looked_at = 0;
  Time look_again_at = kNever;
  FileTrail trail;
  std::string label;
  Time newest_ingest = kNoTime;
  std::string held_for;  // Why it is held back, if it is.
  std::string open_quote;
  Time open_quote_since = 0;
};

bool has_name_of_input(std::string_view path) {
  const std::string name = loose_name(without_archive_suffix(path));
  return std::ranges::any_of(std::array{".csv", ".tsv", ".parquet", ".arrow"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

// Looks at each file whenever it changes, and has the intake say what is new in it.
class FileFeed : public Feed {
 public:
  FileFeed(const InputOptions& options, CursorContext context, Intake& intake, Merge& merge)
      : options_(options),
        context_(std::move(context)),
        system_(*options.files.system),
        intake_(intake),
        merge_(merge),
        watch_(system_.watch(merge.news())),
        partitions_(merge, options.files.side) {
    auto awaited = std::make_unique<AwaitedFiles>();
    awaited_ = awaited.get();
    merge_.add(std::move(awaited), options.files.side);
  }
  ~FileFeed() override { merge_.remove(options_.files.side); }

  void attend() override {
    const uint64_t arrivals = watch_->arrivals();
    const uint64_t changes = watch_->changes();
    const bool has_changes = std::exchange(changes_seen_, changes) != changes;
    const bool lists = std::exchange(arrivals_seen_, arrivals) != arrivals;
    // A file that has just been read is checked again at once, or the others would get ahead of it.
    std::vector<WatchedFile*> files = std::exchange(just_read_, {});
    if (!files.empty()) files.insert(files.end(), awaiting_turn_.begin(), awaiting_turn_.end());
    if (lists) list_files();
    if (lists || has_changes) {
      files.clear();
      for (auto& [identity, file] : files_) files.push_back(&file);
    }
    std::erase_if(files, [&](WatchedFile* file) { return !is_due(*file, lists); });
    look_at(files);
    if (lists) tidy_up();
  }

  [[nodiscard]] std::vector<std::string> held_back() const override {
    std::vector<std::string> sentences = losses_;
    for (const WatchedFile* file : held_) sentences.push_back(file->held_for);
    std::ranges::sort(sentences);
    return sentences;
  }

 private:
  void list_files() {
    std::vector<InputSource> watched = options_.sources;
    std::erase_if(watched, [](const auto& source) { return source.table || source.is_stream(); });
    std::vector<std::string> sources = names_of(watched);
    for (const std::string& source : sources) watch_->add(source);
    const size_t named = sources.size();
    for (auto& [identity, file] : files_) {
      const std::string path = file.descriptor ? file.descriptor->present_path() : "";
      file.is_in_sources = false;
      file.is_deleted = path.empty();
      if (!path.empty() && !system_.stamp(file.listed.path).is_same_file(file.listed.stamp))
        sources.push_back(path);
      if (!path.empty() && moved_away_.contains(identity)) sources.push_back(path);
    }
    const std::set<std::string> moved(sources.begin() + static_cast<ptrdiff_t>(named),
                                      sources.end());
    moved_away_.clear();
    std::set<FileStamp::Identity> seen;
    std::set<std::filesystem::path> folders;
    for (const ListedFile& listed : intake_.list(sources_at(sources), options_.outputs).files()) {
      if (!listed.stamp.is_regular || !seen.insert(listed.stamp.identity()).second) continue;
      const bool is_moved = listed.is_named && moved.contains(listed.path);
      if (is_moved && !files_.contains(listed.stamp.identity())) continue;
      WatchedFile& file = files_[listed.stamp.identity()];
      if (file.listed.path != listed.path) {
        file.stamp = {};
        file.is_rotated = false;
        file.is_archive = without_archive_suffix(listed.path) != listed.path;
      }
      file.is_rotated |= listed.is_rotated;
      file.listed = listed;
      file.place = seen.size();
      file.is_in_sources = !is_moved;
      file.is_deleted = false;
      if (is_moved) moved_away_.insert(listed.stamp.identity());
      const bool is_new_folder =
          folders.insert(std::filesystem::path(listed.path).parent_path()).second;
      if (is_new_folder || file.outcome == Outcome::is_absent) watch_->add(listed.path);
    }
  }

  bool is_due(WatchedFile& file, bool heeds_clock) {
    if (file.outcome == Outcome::read || (file.is_deleted && !file.descriptor)) return false;
    const FileStamp stamp =
        file.descriptor ? file.descriptor->stamp() : system_.stamp(file.listed.path);
    if (!stamp.is_same_file(file.listed.stamp)) {
      arrivals_seen_ = 0;
      return false;
    }
    file.listed.stamp = stamp;
    if (file.is_deleted)
      return file.outcome == Outcome::is_up_to_date && stamp.size > file.stamp.size;
    const Time now = system_.now();
    if (file.outcome == Outcome::waits_its_turn)
      return !intake_.counted().is_being_read(file.trail.waits_for);
    if (stamp == file.stamp) return heeds_clock && now >= file.look_again_at;
    // Checking a file that is not being read scans it from its start, so a large one is checked
    // less often.
    constexpr int64_t kBytesPerMicrosecond = 20;
    return file.outcome == Outcome::is_up_to_date || file.outcome == Outcome::is_absent ||
           now - file.looked_at >= stamp.size / kBytesPerMicrosecond;
  }

  void look_at(std::vector<WatchedFile*>& files) {
    // Of files with the same records, the first is read. That should be the log, not its copy.
    const auto rank = [](const WatchedFile* file) {
      return std::tuple(!file->is_deleted, file->is_archive, file->is_rotated, !file->is_known,
                        -file->listed.stamp.size, std::string_view(file->listed.path));
    };
    for (WatchedFile* file : files) {
      file->is_known =
          files.size() > 1 && !intake_.counted().last_found_at("", file->listed.stamp).empty();
    }
    std::ranges::sort(files, {}, rank);
    std::vector<std::pair<WatchedFile*, Admission>> admitted;
    std::exception_ptr mistake;
    for (WatchedFile* file : files) {
      try {
        Admission admission = admit(*file);
        if (admission.outcome == Outcome::read) admitted.emplace_back(file, std::move(admission));
      } catch (const FileChanged&) {
        retry(*file);
      } catch (const DamagedSource& damage) {
        set_aside(*file, damage.what());
      } catch (const Error& error) {
        if (set_aside(*file, error.what()) &&
            (file->listed.is_named || has_name_of_input(file->listed.path)))
          mistake = std::current_exception();
      }
    }
    // If nothing at all can be read, the fault is more likely in the flags.
    if (mistake && admitted.empty() && intake_.counted().all().empty())
      std::rethrow_exception(mistake);
    std::ranges::sort(admitted, {}, [](const auto& one) { return one.first->place; });
    for (auto& [file, admission] : admitted) begin_reading(*file, std::move(admission));
  }

  Admission admit(WatchedFile& file) {
    const bool has_grown =
        file.outcome == Outcome::is_up_to_date && file.listed.stamp.size > file.stamp.size;
    file.looked_at = system_.now();
    file.stamp = file.listed.stamp;
    keep_open_if_live(file, has_grown);
    Admission admission = intake_.admit(file.listed, file.trail, file.descriptor);
    if (admission.outcome == Outcome::is_absent) throw FileChanged();
    file.stamp = admission.stamp;
    file.look_again_at = admission.look_again_at;
    set_outcome(file, admission.outcome);
    if (admission.outcome != Outcome::read)
      hold(file, admission.outcome == Outcome::is_held_back ? admission.reason : "");
    readers_ += admission.outcome == Outcome::read ? 1 : 0;
    if (admission.source.file &&
        (admission.outcome != Outcome::read || readers_ > system_.most_open_files())) {
      admission.source.file->release_descriptor();
    }
    return admission;
  }

  void keep_open_if_live(WatchedFile& file, bool has_grown) {
    // A file that is merely fresh may be a log too, but also one of thousands of exports.
    constexpr size_t kFewFiles = 16;
    const bool is_fresh = system_.now() - file.stamp.modified_ns / 1000 < kLongestHandover;
    if (file.descriptor || file.is_archive || descriptors_ >= system_.most_open_files()) return;
    if (!has_grown && !(is_fresh && files_.size() <= kFewFiles)) return;
    std::shared_ptr<RegularFile> opened = system_.open(file.listed.path);
    if (!opened || !opened->stamp().is_same_file(file.stamp)) throw FileChanged();
    file.descriptor = std::move(opened);
    ++descriptors_;
  }

  void begin_reading(WatchedFile& file, Admission admission) {
    file.label = admission.source.name;
    const CursorContext context{shared_options(), context_.survey, context_.news, context_.notify,
                                context_.checks_order};
    auto cursor = std::make_unique<FollowedFile>(
        std::move(admission), intake_, context, file.newest_ingest,
        [this, &file](const FollowedFile::End& end) { end_reading(file, end); });
    if (options_.files_are_partitions) partitions_.note(*(cursor->partition = file.label));
    merge_.add(std::move(cursor), options_.files.side);
  }

  // Options whose block size suits the number of files that are being read now.
  const FileOptions& shared_options() {
    ReadOptions read = options_.files.read;
    share_among_files(read, readers_);
    const auto [entry, is_new] = shared_options_.try_emplace(read.block_bytes, options_.files);
    if (is_new) entry->second.read = std::move(read);
    return entry->second;
  }

  void end_reading(WatchedFile& file, const FollowedFile::End& end) {
    using Kind = FollowedFile::End::Kind;
    // A cell with line breaks in it is written in one go, or nearly.
    constexpr Duration kLongestOpenQuote = 2 * kSecond;
    --readers_;
    just_read_.push_back(&file);
    file.newest_ingest = end.newest_ingest;
    if (file.trail.snapshot) file.trail.snapshot->release_descriptor();
    set_outcome(file, Outcome::is_up_to_date);
    if (end.kind == Kind::changed) {
      retry(file);
      return;
    }
    const Time now = system_.now();
    const std::string quote = end.kind == Kind::waits_in_quotes ? end.problem : "";
    if (std::exchange(file.open_quote, quote) != quote) file.open_quote_since = now;
    if (end.kind == Kind::is_stuck ||
        (!quote.empty() && now - file.open_quote_since >= kLongestOpenQuote)) {
      intake_.expect_no_more(file.trail.id);
      set_aside(file, end.problem);
      return;
    }
    hold(file, "");
    if (end.kind != Kind::finished) file.look_again_at = now + kSecond + file.stamp.size / 20;
    awaited_->has_file_ended |= file.is_archive;
  }

  void retry(WatchedFile& file) {
    file.stamp = {};
    set_outcome(file, Outcome::is_absent);
    arrivals_seen_ = 0;  // A copy may have come with the change.
  }

  // Returns false if the user has said to pass over it.
  bool set_aside(WatchedFile& file, const std::string& problem) {
    const std::string& path = file.listed.path;
    const std::string reason =
        problem + "; it waits until it changes, so mend it, remove it, or pass --pass-over " +
        shell_word(path);
    const bool is_held = intake_.note_problem(path, reason);
    hold(file, is_held ? reason : "");
    set_outcome(file, is_held ? Outcome::is_held_back : Outcome::is_left_out);
    // The cause may lie outside the file, as with a disk that failed for a moment.
    file.look_again_at = system_.now() + kMinute + file.stamp.size;
    return is_held;
  }

  void set_outcome(WatchedFile& file, Outcome outcome) {
    file.outcome = outcome;
    std::erase(awaiting_turn_, &file);
    if (outcome == Outcome::waits_its_turn) awaiting_turn_.push_back(&file);
  }

  void hold(WatchedFile& file, const std::string& reason) {
    file.held_for = reason;
    held_.erase(&file);
    if (!reason.empty()) held_.insert(&file);
  }

  // Closes what has gone quiet, and forgets what is gone.
  void tidy_up() {
    const Time now = system_.now();
    std::set<std::string> partitions;
    for (auto entry = files_.begin(); entry != files_.end();) {
      WatchedFile& file = entry->second;
      const bool is_being_read = file.outcome == Outcome::read;
      const bool is_quiet =
          file.is_deleted || now - file.listed.stamp.modified_ns / 1000 >= kLongestHandover;
      if (file.descriptor && !is_being_read && is_quiet && !may_be_written(file)) {
        file.descriptor.reset();
        --descriptors_;
      }
      const bool is_source = file.outcome != Outcome::is_left_out && file.held_for.empty();
      if (is_being_read) partitions.insert(file.label);
      if (file.is_in_sources && is_source && !file.is_archive && !file.is_rotated)
        partitions.insert(file.listed.path);
      if (file.is_in_sources || file.descriptor || is_being_read) {
        ++entry;
        continue;
      }
      hold(file, "");
      set_outcome(file, Outcome::is_absent);
      awaited_->has_file_ended = true;
      entry = files_.erase(entry);
    }
    if (options_.files_are_partitions) partitions_.update(partitions, now);
    const std::vector<std::string> told = std::exchange(losses_, intake_.losses());
    for (const std::string& loss : losses_) {
      if (std::ranges::count(told, loss) == 0) context_.notify(loss);
    }
  }

  static bool may_be_written(const WatchedFile& file) {
    if (file.descriptor->writers() == RegularFile::Writers::some) return true;
    // Its writer may have added a line since the last look, and left.
    return file.outcome == Outcome::is_up_to_date &&
           file.descriptor->stamp().size > file.stamp.size;
  }

  const InputOptions& options_;
  CursorContext context_;
  std::map<size_t, FileOptions> shared_options_;  // By block size.
  FileSystem& system_;
  Intake& intake_;
  Merge& merge_;
  std::unique_ptr<FolderWatch> watch_;
  uint64_t arrivals_seen_ = 0;
  uint64_t changes_seen_ = 0;
  AwaitedFiles* awaited_;
  FilePartitions partitions_;

  std::map<FileStamp::Identity, WatchedFile> files_;
  std::set<FileStamp::Identity> moved_away_;  // Moved out of the sources, but still open.
  std::vector<WatchedFile*> just_read_;
  std::vector<WatchedFile*> awaiting_turn_;
  std::set<const WatchedFile*> held_;
  std::vector<std::string> losses_;
  size_t readers_ = 0;
  size_t descriptors_ = 0;
};

}  // namespace

std::unique_ptr<Feed> make_file_feed(const InputOptions& options, const CursorContext& context,
                                     Intake& intake, Merge& merge) {
  return std::make_unique<FileFeed>(options, context, intake, merge);
}

}  // namespace wmark
