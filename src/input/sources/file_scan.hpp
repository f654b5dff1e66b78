#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <vector>

#include "input/file_options.hpp"
#include "input/file_reader.hpp"
#include "input/sources/counted_files.hpp"
#include "input/sources/source_listing.hpp"

// Scans that find out what a source holds, without giving its events to the job.
namespace wmark {

// Nothing if there is no such file. `file` is given if it is open already.
[[nodiscard]] std::optional<StableSource> open_source(const std::string& path,
                                                      const FileOptions& options,
                                                      std::shared_ptr<RegularFile> file = {});
// The same for what may be a table in memory, which is then kept there whole.
[[nodiscard]] std::optional<StableSource> open_source(const ListedFile& listed,
                                                      const FileOptions& options,
                                                      std::shared_ptr<RegularFile> file = {});
// The absolute path of a file, or the label of a table in memory.
[[nodiscard]] std::string path_of(const StableSource& source);

// Calls `look`, which reads some other file for evidence. If that fails, there is just no evidence.
template <typename Look>
void try_other_file(const Look& look) {
  try {
    look();
  } catch (const FileChanged&) {
  } catch (const InputFault&) {
  } catch (const Error&) {
  }
}

struct SourceStart {
  uint64_t fingerprint = 0;
  int64_t padding = 0;
  bool is_archive = false;
  bool is_array = false;               // Of JSON.
  bool has_distinctive_lines = false;  // Equal lines in two files are unlikely to be chance.
  std::vector<Time> times;             // Of the first few events.
  std::string first_problem;           // If its first block has only bad records.
};

// May throw an InputFault, or an Error for a source that is no input.
[[nodiscard]] SourceStart scan_start(const StableSource& source, const FileOptions& options);

struct Probe {
  uint64_t checksum = 0;     // Of the bytes before the offset.
  bool splits_line = false;  // The record before the offset goes on after it.
};

// The result lacks the offsets that the source does not reach.
[[nodiscard]] std::map<int64_t, Probe> probe(const StableSource& source, const FileOptions& options,
                                             std::vector<int64_t> offsets);

[[nodiscard]] bool holds(const std::map<int64_t, Probe>& probes, Extent extent);

// Where a source has a line that some counted file has sampled.
struct LineMatch {
  LineSample sample;
  int64_t offset = 0;
  bool is_repeated = false;
};
using LineMatches = absl::flat_hash_map<uint64_t, LineMatch>;

struct ContentScan {
  ContentDigest content;  // Of whole records.
  Time oldest = kNever;   // These two only for a table.
  Time newest = kNoTime;
  bool has_unfinished_line = false;  // Which `content` then lacks.
  bool lacks_last_line_break = false;
  std::string fault;  // Why the scan ended early, if it did.
};

inline constexpr int64_t kWholeFile = std::numeric_limits<int64_t>::max();

// Extends `start` by the source's records after it, up to about `limit`. The lines in
// `wanted`, if given, are looked for.
[[nodiscard]] ContentScan scan_content(const StableSource& source, const FileOptions& options,
                                       ContentDigest start, int64_t limit,
                                       const CountedFiles::Index* wanted, LineMatches& matches);

}  // namespace wmark
