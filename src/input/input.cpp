#include "input/input.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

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
      is_live_(options_.files.follow || has_pipe(options_.sources)) {
  const std::vector<std::string> paths = expand_paths(options_.sources, options_.outputs);
  for (const std::string& path : paths) total_bytes_ += stamp_of(path).size;

  const bool in_step = (options_.files_are_partitions || options_.files.follow) &&
                       options_.order_by.empty() && !paths.empty();
  if (!in_step) {
    merge_.add(cursor_over({paths.begin(), paths.end()}));
    return;
  }
  share_resources(options_.files.read, paths.size());
  for (const std::string& path : paths) {
    std::unique_ptr<Cursor> cursor = cursor_over({path});
    if (options_.files_are_partitions) cursor->partition = path == "-" ? "stdin" : path;
    merge_.add(std::move(cursor));
  }
}

std::unique_ptr<Cursor> Input::cursor_over(std::deque<std::string> paths) {
  auto cursor = std::make_unique<FileCursor>(
      std::move(paths),
      CursorContext{options_.files, survey_, merge_.news(), notify_, options_.checks_order});
  if (options_.order_by.empty()) return cursor;
  return std::make_unique<SortedCursor>(std::move(cursor), options_.keeps_text);
}

std::optional<double> Input::share_read() const {
  if (is_live_ || total_bytes_ == 0) return std::nullopt;
  return static_cast<double>(merge_.bytes_read()) / static_cast<double>(total_bytes_);
}

bool has_pipe(const std::vector<std::string>& sources) {
  return std::ranges::any_of(sources, [](const std::string& source) {
    std::error_code absent;
    return std::filesystem::is_other(source == "-" ? "/dev/stdin" : source, absent);
  });
}

}  // namespace wmark
