#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The one place that decides which input is new. It does no I/O: Inspector gathers the evidence,
// and Intake acts on the ruling.
namespace wmark {

// Different files can begin with this many equal lines, such as a banner.
inline constexpr size_t kMostBannerLines = 2;

// How a file compares with one that has been counted, or is being read: its "original".
struct Comparison {
  enum class Kinship {
    unrelated,
    related_name,  // As app.log.1.gz is to app.log.
    same_name,
    same_file,  // By device, inode and time of birth.
  };
  enum class Start {
    differs,
    falls_short,  // The file is shorter, and agrees as far as can be seen.
    holds_all,    // It begins with all of the original's counted bytes.
  };
  // How many of one file's sampled lines occur exactly once in the other.
  struct Overlap {
    size_t lines = 0;
    size_t in_sequence = 0;  // Those that also follow the same line in both.
  };

  uint64_t id = 0;
  std::string name;
  int64_t size = 0;
  int64_t counted_size = 0;  // Less than `size` while it is being read, or after a backfill.
  size_t few_lines = 0;      // See ContentDigest.
  size_t samples = 0;        // None if a ledger of format 1 counted it.
  bool is_being_read = false;
  bool is_only_backfilled = false;  // `wm run` has taken nothing from it.
  std::string doubt;  // The times for which a backfill left it unknown what was counted.

  Kinship kinship = Kinship::unrelated;
  Start start = Start::differs;
  bool has_same_first_record = false;
  bool is_short_for_sure = false;  // `falls_short`, and checked to its last byte.
  bool extends_last_line = false;  // The last counted line goes on in the file.
  bool is_rotation_of = false;     // Its name is one that rotation gives to the original.
  bool repeats_times = false;
  bool is_told_apart = false;  // The job groups by @file, or reads the folder that they differ in.
  // Equal rows may then be a spare copy, or rows that only the folder's name tells apart.
  bool is_in_other_partition = false;
  bool may_be_converted = false;  // It has the same name in another format, and the same times.
  size_t common_first_lines = 0;
  Overlap shared;  // The original's samples in the file.
  Overlap found;   // The file's in the original, if that is larger and could be searched.

  // Where the original is now. "The file" is the one being judged.
  bool is_present = false;       // Another file is at the original's path.
  bool is_intact = false;        // That one has all the original's counted bytes,
  bool is_growing = false;       // and is open for writing,
  bool has_all_of_file = false;  // and begins with all of the file, and will be read.
  // For an original with only a line or two counted. Equal lines may then be a common banner, or
  // the start of a copy.
  bool goes_on_alike = false;  // It has more lines by now, and they are the file's.
  bool is_undecided = false;   // Its next line is about to come.
  bool is_rotated = false;     // Its records live on under a name such as app.log.1.
  bool is_moved = false;       // They live on under any other name.
  bool was_renamed = false;    // The file itself, at some time, and to a rotated name.
  bool is_replaced = false;    // Its place has been given to other records already.
  bool has_vanished = false;   // It was a table in a folder that is being read, and is gone.
};

struct Evidence {
  std::string name;
  int64_t size = 0;  // Of its whole records.
  size_t few_lines = 0;
  size_t samples = 0;
  bool is_table = false;
  bool has_distinctive_lines = false;
  bool is_still = false;              // Nothing seems to be writing it.
  bool is_abandoned = false;          // Nothing has touched it for so long that waiting is no use.
  std::vector<Comparison> originals;  // All that it has anything in common with.

  // Of the job.
  bool follows = false;
  bool dedupes = false;
};

struct Ruling {
  enum class Kind {
    is_new,
    continues,  // From where the original's counted bytes end.
    is_counted,
    waits,           // For the file to change,
    waits_its_turn,  // or for the original to be read.
    is_unsure,
  };

  Kind kind = Kind::is_new;
  const Comparison* original = nullptr;  // One of the evidence's.
  std::string reason;                    // A sentence, for all but a file that is read.
  const Comparison* base = nullptr;      // The original that it continues, whatever else is amiss.

  // For `is_unsure`: whether everything after the part that continues `base` could be new, so that
  // --rotated may read it.
  [[nodiscard]] bool may_be_new() const { return original != base; }
};

[[nodiscard]] Ruling rule_on(const Evidence& file);

// Whether the file has the original's path or inode, so that reading it replaces the original.
[[nodiscard]] bool takes_place_of(const Comparison& original);
// Whether the file may be a version of the original, so that some of its events were counted.
[[nodiscard]] bool may_be_version_of(const Evidence& file, const Comparison& original);

}  // namespace wmark
