#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/feed.hpp"
#include "input/file_cursor.hpp"
#include "input/input_source.hpp"
#include "input/merge.hpp"
#include "input/sources/file_names.hpp"
#include "input/sources/source_listing.hpp"
#include "input/survey.hpp"

namespace wmark {

class Intake;

struct InputOptions {
  std::vector<InputSource> sources;
  std::vector<std::string> outputs;  // Files that the command writes, and so must not read.
  FileOptions files;
  KafkaOptions kafka;
  std::string order_by;
  bool checks_order = true;
  bool keeps_text = false;  // The records' text is needed even after sorting.
  bool files_are_partitions = false;
  bool passes_starved = false;  // See Merge.

  [[nodiscard]] bool reads_in_step() const {
    return files.follow || (files_are_partitions && order_by.empty());
  }
  [[nodiscard]] bool reads_topics() const { return !sources.empty() && sources[0].is_topic(); }
  // Only a signal ends the reading.
  [[nodiscard]] bool is_endless() const {
    return reads_topics() ? !kafka.stops_at_end : files.follow;
  }
};

// A command's sources, as one stream of events in arrival order.
class Input {
 public:
  Input(InputOptions options, Notify notify);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  // Reads a join's other side in step with this one.
  void add_side(InputOptions options);

  // See Merge.
  bool pump(InputListener& listener, Duration limit);
  bool save_positions() { return merge_.save_positions(); }

  [[nodiscard]] Survey& survey() { return survey_; }

  // Whether reading can wait for a writer.
  [[nodiscard]] bool is_live() const { return is_live_; }
  [[nodiscard]] std::optional<double> share_read() const;
  [[nodiscard]] bool is_reachable() const;
  [[nodiscard]] std::vector<Backlog> backlogs() const;
  // A message for each file that is held back until the user decides about it.
  [[nodiscard]] std::vector<std::string> held_back() const;
  // How many files this run has found to be copies.
  [[nodiscard]] int64_t new_copies() const;

 private:
  Input(InputOptions options, Notify notify, Input* first_side);
  [[nodiscard]] CursorContext cursor_context();
  [[nodiscard]] std::vector<ListedFile> list_files();
  void add_cursors(const std::vector<ListedFile>& files, std::vector<ListedFile>* postponed);
  void retire_missing_files();
  bool add_postponed_files();

  InputOptions options_;
  Notify notify_;
  Decoding decoding_;
  Survey survey_;
  SourceHistory own_history_;       // For a feed, where there is no ledger.
  std::unique_ptr<Intake> intake_;  // For files, where there is a history.
  std::vector<ListedFile> postponed_;
  Merge own_merge_;
  Merge& merge_;
  std::unique_ptr<Feed> feed_;
  std::unique_ptr<Input> other_side_;
  int64_t total_bytes_ = 0;
  bool is_live_ = false;
};

// Gives each of many open files small blocks, and raises the limit on open files.
void share_among_files(ReadOptions& options, size_t open_files);

}  // namespace wmark
