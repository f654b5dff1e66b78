#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace wmark {

// How far a source has been read.
struct SourcePosition {
  std::string name;           // An absolute path without .gz or .zst, or a topic's partition.
  uint64_t fingerprint = 0;   // Of a file's header and first record.
  int64_t offset = 0;         // Bytes of records after decompression, or the next Kafka offset.
  int64_t line = 1;           // The one at `offset`.
  uint64_t checksum = 0;      // Of the bytes before `offset`.
  FileStamp stamp;            // Set once the file has been read to its end.
  std::string detail;         // Whatever else its kind of source saves. Empty in format 1.
  bool is_forgotten = false;  // As a change, it removes the position from the ledger.

  friend bool operator==(const SourcePosition&, const SourcePosition&) = default;
};

[[nodiscard]] std::string save_position(const SourcePosition& position);
[[nodiscard]] SourcePosition restore_position(std::string_view bytes);

// What `wm sources` says of one file or partition.
struct SourceSummary {
  std::string name;
  std::string kind;                // file, table or partition.
  std::string state;               // One or two words, such as read or held back.
  int64_t position = 0;            // Bytes of records, rows, or the next offset.
  std::optional<int64_t> records;  // Unknown if a ledger of format 1 counted some.
  std::string reason;
};

// What earlier runs, and this one, have read.
class SourceHistory {
 public:
  explicit SourceHistory(const std::vector<SourcePosition>& positions = {});

  void record(const SourcePosition& position);
  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }
  // The positions recorded since the last call.
  [[nodiscard]] std::vector<SourcePosition> take_changes();

  [[nodiscard]] const SourcePosition* find(const std::string& name, uint64_t fingerprint) const;
  [[nodiscard]] bool knows_name(const std::string& name) const;
  [[nodiscard]] bool is_read_whole(const std::string& name, const FileStamp& stamp) const;
  // Files that begin alike, the furthest read first.
  [[nodiscard]] std::vector<SourcePosition> with_fingerprint(uint64_t fingerprint) const;

 private:
  using Identity = std::pair<std::string, uint64_t>;

  std::map<Identity, SourcePosition> positions_;
  std::multimap<uint64_t, const SourcePosition*> by_fingerprint_;
  std::set<Identity> changed_;
};

}  // namespace wmark
