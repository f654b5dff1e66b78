#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "input/source_history.hpp"
#include "input/sources/counted_file.hpp"

namespace wmark {

// A history's CountedFiles and FileNotes, with indexes that find the ones that a file on disk may
// be related to.
class CountedFiles {
 public:
  using Ids = absl::InlinedVector<uint64_t, 1>;
  using Index = absl::flat_hash_map<uint64_t, Ids>;

  // Each side of a join has its own.
  CountedFiles(SourceHistory& history, std::optional<size_t> side);

  [[nodiscard]] const std::map<uint64_t, CountedFile>& all() const { return files_; }
  [[nodiscard]] CountedFile& at(uint64_t id) { return files_.at(id); }
  [[nodiscard]] bool has(uint64_t id) const { return files_.contains(id); }
  CountedFile& add(CountedFile file);
  // Call it after every change to a file. A file with no records, counted or to come, is not saved.
  void save(const CountedFile& file);
  void remove(uint64_t id);

  // While a file is being read, others are compared with all that it is about to give.
  void begin_reading(const CountedFile& file, ContentDigest expected);
  void end_reading(CountedFile& file);
  [[nodiscard]] bool is_being_read(uint64_t id) const { return expected_.contains(id); }
  [[nodiscard]] const ContentDigest& content_of(const CountedFile& file) const;

  [[nodiscard]] Ids with_fingerprint(uint64_t fingerprint) const;
  // Those last found at this absolute path, compressed or not, or in this very file.
  [[nodiscard]] Ids last_found_at(const std::string& path, const FileStamp& stamp) const;
  // Those last found under a name that differs from this only as a copy's would.
  [[nodiscard]] Ids with_original_name(const std::string& path) const;
  // It is built at the first call, which a run that finds nothing new never makes.
  [[nodiscard]] const Index& by_line();
  // When a job first had this absolute path among its sources; `now`, if never before.
  Time first_named_at(const std::string& path, Time now);
  // Those that had records left to read when they were last seen.
  [[nodiscard]] const std::set<uint64_t>& unfinished() const { return unfinished_; }

  [[nodiscard]] const std::map<std::string, FileNote>& notes() const { return notes_; }
  // Sets the path's note, or with none removes it. Returns whether the reason has changed.
  bool set_note(const std::string& path, const std::optional<FileNote>& note);

 private:
  // The keys under which one file stands in the indexes, each list in order.
  struct Keys {
    std::vector<uint64_t> fingerprints;
    std::vector<uint64_t> places;
    std::vector<uint64_t> names;
    std::vector<uint64_t> lines;
  };

  void index(const CountedFile& file);
  void reindex(uint64_t id, Keys keys);

  SourceHistory& history_;
  std::string prefix_;
  std::map<uint64_t, CountedFile> files_;
  std::map<uint64_t, ContentDigest> expected_;
  std::map<std::string, FileNote> notes_;
  std::set<uint64_t> unfinished_;
  uint64_t last_id_ = 0;
  absl::flat_hash_map<uint64_t, Keys> keys_;
  Index by_fingerprint_;
  Index by_place_;
  Index by_name_;
  Index by_line_;
  bool indexes_lines_ = false;
};

// A summary of each file among the positions.
[[nodiscard]] std::vector<SourceSummary> summarize_files(
    const std::vector<SourcePosition>& positions);

}  // namespace wmark
