#include "input/input.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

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

// Each of many open files gets a small buffer and no threads of its own.
void share_resources(ReadOptions& options, size_t open_files) {
  if (open_files > 4) options.threads = 1;
  if (open_files <= 64) return;
  options.block_bytes = std::min<size_t>(options.block_bytes, 4 << 10);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace

Input::Input(InputOptions options, Notify notify)
    : Input(std::move(options), std::move(notify), nullptr) {}

Input::Input(InputOptions options, Notify notify, Merge* shared)
    : options_(with_order_column(std::move(options))),
      notify_(std::move(notify)),
      survey_(options_.files.read.projection, notify_),
      own_merge_(options_.passes_starved, options_.files.read.block_bytes / 32 + 1),
      merge_(shared != nullptr ? *shared : own_merge_),
      is_live_(options_.is_endless() || has_pipe(options_.sources)) {
  if ((options_.reads_topics() || options_.files.follow) && options_.files.history == nullptr)
    options_.files.history = &own_history_;
  if (options_.reads_topics()) {
    feed_ = make_topic_feed(options_, survey_, merge_, notify_);
    return;
  }
  const std::vector<std::string> paths = expand_paths(options_.sources, options_.outputs);
  for (const std::string& path : paths) total_bytes_ += stamp_of(path).size;

  const bool follows = options_.files.follow;
  const bool in_step =
      follows || (options_.files_are_partitions && options_.order_by.empty() && !paths.empty());
  if (!in_step) {
    merge_.add(cursor_over({paths.begin(), paths.end()}), options_.files.side);
    return;
  }
  share_resources(options_.files.read, paths.size());
  const auto is_followed = [&](const std::string& path) { return follows && !is_stream(path); };
  if (std::ranges::any_of(options_.sources, is_followed))
    feed_ = make_file_feed(options_, cursor_context(), merge_);
  for (const std::string& path : paths) {
    if (is_followed(path)) continue;
    std::unique_ptr<Cursor> cursor = cursor_over({path});
    if (options_.files_are_partitions) cursor->partition = path == "-" ? "stdin" : path;
    merge_.add(std::move(cursor), options_.files.side);
  }
}

Input::~Input() {
  other_side_.reset();
  feed_.reset();
  merge_.remove(options_.files.side);
}

void Input::add_side(InputOptions options) {
  // NOLINTNEXTLINE(modernize-make-unique): the constructor is private
  other_side_.reset(new Input(std::move(options), notify_, &merge_));
  survey_.include(other_side_->survey_);
  total_bytes_ += other_side_->total_bytes_;
  is_live_ |= other_side_->is_live_;
}

bool Input::pump(InputListener& listener, Duration limit) {
  const uint64_t seen = merge_.news().rings();
  if (feed_) feed_->attend();
  if (!other_side_) return merge_.pump(listener, limit);
  if (other_side_->feed_) other_side_->feed_->attend();
  if (merge_.has_both_sides()) return merge_.pump(listener, limit);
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

CursorContext Input::cursor_context() {
  return {options_.files, survey_, merge_.news(), notify_, options_.checks_order};
}

std::unique_ptr<Cursor> Input::cursor_over(std::deque<std::string> paths) {
  auto cursor = std::make_unique<FileCursor>(std::move(paths), cursor_context());
  if (options_.order_by.empty()) return cursor;
  return std::make_unique<SortedCursor>(std::move(cursor), options_.keeps_text);
}

std::optional<double> Input::share_read() const {
  if (is_live_ || total_bytes_ == 0) return std::nullopt;
  return static_cast<double>(merge_.bytes_read()) / static_cast<double>(total_bytes_);
}

bool is_stream(const std::string& source) { return source == "-" || has_pipe({source}); }

bool has_pipe(const std::vector<std::string>& sources) {
  return std::ranges::any_of(sources, [](const std::string& source) {
    std::error_code absent;
    return std::filesystem::is_other(source == "-" ? "/dev/stdin" : source, absent);
  });
}

}  // namespace wmark
