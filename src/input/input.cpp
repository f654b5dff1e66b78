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
    : options_(with_order_column(std::move(options))),
      notify_(std::move(notify)),
      survey_(options_.files.read.projection, notify_),
      merge_(options_.passes_starved, options_.files.read.block_bytes / 32 + 1),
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
    merge_.add(cursor_over({paths.begin(), paths.end()}));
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
    merge_.add(std::move(cursor));
  }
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
