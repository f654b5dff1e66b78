#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace wmark {

// How far a source has been read, as a ledger saves it. CountedFile and kafka/positions.hpp say
// what the members mean for their kinds of source.
struct SourcePosition {
  std::string name;  // With `fingerprint`, its key.
  uint64_t fingerprint = 0;
  int64_t offset = 0;
  int64_t line = 1;
  uint64_t checksum = 0;
  std::string detail;         // Empty in format 1.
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
  void forget(const std::string& name, uint64_t fingerprint);
  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }
  // The positions recorded since the last call.
  [[nodiscard]] std::vector<SourcePosition> take_changes();

  [[nodiscard]] const SourcePosition* find(const std::string& name, uint64_t fingerprint) const;
  [[nodiscard]] bool knows_name(const std::string& name) const;
  [[nodiscard]] std::vector<const SourcePosition*> positions() const;

 private:
  using Identity = std::pair<std::string, uint64_t>;

  std::map<Identity, SourcePosition> positions_;
  std::set<Identity> changed_;
};

}  // namespace wmark
