#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/file_cursor.hpp"
#include "input/merge.hpp"
#include "input/survey.hpp"

namespace wmark {

struct InputOptions {
  std::vector<std::string> sources;
  std::vector<std::string> outputs;  // Files that the command writes, and so must not read.
  FileOptions files;
  std::string order_by;
  bool checks_order = true;
  bool keeps_text = false;  // The records' text is needed even after sorting.
  bool files_are_partitions = false;
  bool passes_starved = false;  // See Merge.
};

// A command's sources, as one stream of events in arrival order.
class Input {
 public:
  Input(InputOptions options, Notify notify);

  // See Merge.
  bool pump(InputListener& listener, Duration limit) { return merge_.pump(listener, limit); }
  bool save_positions() { return merge_.save_positions(); }

  [[nodiscard]] Survey& survey() { return survey_; }

  // Whether reading can wait for a writer.
  [[nodiscard]] bool is_live() const { return is_live_; }
  [[nodiscard]] std::optional<double> share_read() const;

 private:
  [[nodiscard]] std::unique_ptr<Cursor> cursor_over(std::deque<std::string> paths);

  InputOptions options_;
  Notify notify_;
  Survey survey_;
  Merge merge_;
  int64_t total_bytes_ = 0;
  bool is_live_ = false;
};

// Whether any of these sources is a pipe or the like.
[[nodiscard]] bool has_pipe(const std::vector<std::string>& sources);

}  // namespace wmark
