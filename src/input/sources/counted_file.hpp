#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "input/source_history.hpp"
#include "input/sources/backfilled_events.hpp"
#include "input/sources/content_digest.hpp"
#include "input/sources/time_profile.hpp"

namespace wmark {

// A table is digested as if each row were a line of this many bytes: a hash of its values.
inline constexpr int64_t kBytesPerTableRow = 9;

// One sequence of records, and how much of it is counted. It outlives the file that first held it:
// renamed, copied and compressed files all lead to the same one. Offsets are in bytes of records,
// after decompression and without the header.
struct CountedFile {
  uint64_t id = 0;
  std::string first_path;  // Absolute, and without .gz or .zst.

  // Where it was last found.
  std::string path;   // Absolute.
  std::string label;  // As the user spelled it, which is what @file gives.
  FileStamp stamp;
  bool is_read_whole = false;  // Nothing is left to read, until `stamp` changes.
  bool was_renamed = false;    // By log rotation, so it is not a copy of the next log.
  bool is_replaced = false;    // Its path now holds other records.

  bool is_table = false;
  uint64_t fingerprint = 0;  // Of the header and first record; of all bytes, for a table's file.
  ContentDigest content;
  std::vector<Extent> earlier_ends;  // Where shorter versions and copies were seen to end.
  int64_t seen_size = 0;             // Beyond `content` if there were records left to read.
  ContentDigest seen_content;  // A digest of the whole file, kept while too few lines are counted
                               // to recognise it by.

  // Reading goes on here. It is at the end of `content`, except after a backfill.
  int64_t offset = 0;
  int64_t line = 1;
  BackfilledEvents backfilled;

  int64_t records = 0;              // That `wm run` took from it, good or bad.
  int64_t records_passed_over = 0;  // Since a backfill or the user had accounted for them.
  // The times of the events in `records` and `records_passed_over`.
  static constexpr size_t kFirstTimes = 3;
  TimeProfile times;
  std::vector<Time> first_times;
  Time oldest = kNever;
  Time newest = kNoTime;

  // Format 1 saved only a name, a fingerprint and an Extent. The rest is filled in when the file is
  // next found.
  bool is_from_format_1 = false;

  void add_event(Time time, uint64_t hash) {
    if (first_times.size() < kFirstTimes) first_times.push_back(time);
    oldest = std::min(oldest, time);
    newest = std::max(newest, time);
    times.add(time, hash);
  }
  void remember_end(Extent end);

  // `prefix` goes before the name in a history.
  [[nodiscard]] SourcePosition saved(const std::string& prefix) const;
  [[nodiscard]] static CountedFile restored(const SourcePosition& position, size_t prefix_size);
  [[nodiscard]] static bool is_in_format_1(const SourcePosition& position);
};

// Why a listed file is not being read.
struct FileNote {
  enum class Kind { copy, waiting, held_back, passed_over };

  Kind kind = Kind::copy;
  std::string reason;
  FileStamp stamp;  // If set, the note holds for as long as the file has it.

  friend bool operator==(const FileNote&, const FileNote&) = default;

  [[nodiscard]] SourcePosition saved(const std::string& name) const;
  [[nodiscard]] static FileNote restored(const SourcePosition& position);
};

}  // namespace wmark
