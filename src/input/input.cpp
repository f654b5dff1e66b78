#include "input/input.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "input/file_list_cursor.hpp"
#include "input/follow/followed_files.hpp"
#include "input/kafka/topics.hpp"
#include "input/paths.hpp"
#include "input/sorted_cursor.hpp"

namespace wmark {
namespace {

InputOptions with_order_column(InputOptions options) {
  if (options.order_by.empty()) return options;
  options.files.read.projection.add_number({{options.order_by}, NumberColumn::Kind::ordinal});
  options.checks_order = false;
  return options;
}

}  // namespace

Input::Input(InputOptions options, Notify notify)
    : Input(std::move(options), std::move(notify), nullptr) {}

Input::Input(InputOptions options, Notify notify, Input* first_side)
    : options_(with_order_column(std::move(options))),
      notify_(std::move(notify)),
      decoding_(options_.files.read, first_side != nullptr ? first_side->decoding_.pool : nullptr),
      survey_(options_.files.read.projection, notify_),
      own_merge_(options_.passes_starved, options_.files.read.block_bytes / 32 + 1),
      merge_(first_side != nullptr ? first_side->merge_ : own_merge_),
      is_live_(options_.is_endless() || has_pipe(options_.sources)) {
  options_.files.read.decoding = &decoding_;
  if ((options_.reads_topics() || options_.files.follow) && options_.files.history == nullptr)
    options_.files.history = &own_history_;
  if (options_.reads_topics()) {
    feed_ = make_topic_feed(options_, survey_, merge_, notify_);
    return;
  }
  if (options_.files.history != nullptr)
    intake_ = std::make_unique<Intake>(options_.files, notify_, options_.reads_in_step());
  std::vector<ListedFile> files = list_files();
  for (const ListedFile& file : files) total_bytes_ += file.stamp.size;
  if (intake_ && options_.files_are_partitions) retire_missing_files();
  if (options_.files.follow) {
    if (!std::ranges::all_of(options_.sources, &InputSource::is_stream))
      feed_ = make_file_feed(options_, cursor_context(), *intake_, merge_);
    std::erase_if(files, [](const ListedFile& file) {
      return file.table || !InputSource(file.path).is_stream();
    });
    if (files.empty()) return;
  }
  if (options_.reads_in_step()) share_among_files(options_.files.read, files.size());
  add_cursors(files, &postponed_);
}

std::vector<ListedFile> Input::list_files() {
  if (intake_) return intake_->list(options_.sources, options_.outputs).files();
  std::vector<ListedFile> files;
  for (const InputSource& file : expand_sources(options_.sources, options_.outputs)) {
    files.push_back({.path = file.name,
                     .stamp = file.table ? FileStamp() : stamp_of(file.name),
                     .table = file.table});
  }
  return files;
}

void Input::add_cursors(const std::vector<ListedFile>& files, std::vector<ListedFile>* postponed) {
  const auto cursor_over = [&](std::deque<ListedFile> some) {
    return std::make_unique<FileListCursor>(std::move(some), cursor_context(), intake_.get(),
                                            postponed);
  };
  if (!options_.reads_in_step() || files.empty()) {
    std::unique_ptr<Cursor> cursor = cursor_over({files.begin(), files.end()});
    if (!options_.order_by.empty())
      cursor = std::make_unique<SortedCursor>(std::move(cursor), options_.keeps_text);
    merge_.add(std::move(cursor), options_.files.side);
    return;
  }
  for (const ListedFile& file : files) {
    std::unique_ptr<Cursor> cursor = cursor_over({file});
    if (options_.files_are_partitions) cursor->partition = file.path == "-" ? "stdin" : file.path;
    merge_.add(std::move(cursor), options_.files.side);
  }
}

// A file that was deleted or renamed since an earlier run gets no more events under that name, so
// its partition must stop holding the watermark.
void Input::retire_missing_files() {
  for (const auto& [id, file] : intake_->counted().all()) {
    const bool is_file = file.path.starts_with('/') && !file.label.empty();
    if (is_file && !options_.files.system->stamp(file.label).is_regular)
      merge_.retire(file.label, options_.files.side);
  }
}

bool Input::add_postponed_files() {
  const bool has_more = other_side_ && other_side_->add_postponed_files();
  if (postponed_.empty()) return has_more;
  // One at a time, so that each is compared only with files that have been read to their ends.
  add_cursors({postponed_.front()}, nullptr);
  postponed_.erase(postponed_.begin());
  return true;
}

Input::~Input() {
  other_side_.reset();
  feed_.reset();
  merge_.remove(options_.files.side);
}

void Input::add_side(InputOptions options) {
  // NOLINTNEXTLINE(modernize-make-unique): the constructor is private
  other_side_.reset(new Input(std::move(options), notify_, this));
  survey_.include(other_side_->survey_);
  total_bytes_ += other_side_->total_bytes_;
  is_live_ |= other_side_->is_live_;
}

bool Input::pump(InputListener& listener, Duration limit) {
  const uint64_t seen = merge_.news().rings();
  if (feed_) feed_->attend();
  if (other_side_ && other_side_->feed_) other_side_->feed_->attend();
  if (!other_side_ || merge_.has_both_sides())
    return merge_.pump(listener, limit) || add_postponed_files();
  // A side that was read before the other was known would take the watermark ahead of it.
  merge_.news().wait(seen, limit);
  return true;
}

bool Input::is_reachable() const {
  return (!feed_ || feed_->is_reachable()) && (!other_side_ || other_side_->is_reachable());
}

std::vector<Backlog> Input::backlogs() const {
  auto all = feed_ ? feed_->backlogs() : std::vector<Backlog>();
  if (other_side_) std::ranges::move(other_side_->backlogs(), std::back_inserter(all));
  return all;
}

std::vector<std::string> Input::held_back() const {
  auto all = feed_ ? feed_->held_back() : std::vector<std::string>();
  if (other_side_) std::ranges::move(other_side_->held_back(), std::back_inserter(all));
  return all;
}

int64_t Input::new_copies() const {
  return (intake_ ? intake_->new_copies() : 0) + (other_side_ ? other_side_->new_copies() : 0);
}

CursorContext Input::cursor_context() {
  return {options_.files, survey_, merge_.news(), notify_, options_.checks_order};
}

std::optional<double> Input::share_read() const {
  if (is_live_ || total_bytes_ == 0) return std::nullopt;
  return static_cast<double>(merge_.bytes_read()) / static_cast<double>(total_bytes_);
}

void share_among_files(ReadOptions& options, size_t open_files) {
  if (open_files <= kMostFilesWithWholeBlocks) return;
  options.block_bytes = std::min<size_t>(options.block_bytes, 4 << 10);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace wmark
