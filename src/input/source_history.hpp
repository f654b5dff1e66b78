#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace wmark {

struct PositionKey {
  std::string name;
  uint64_t number = 0;  // Tells apart positions with the same name.

  friend auto operator<=>(const PositionKey&, const PositionKey&) = default;
};

// Something that a source must remember between runs, in the form in which a ledger stores it. The
// bytes are opaque to all but the type that saved them: CountedFile and FileNote for files, and
// those of kafka/positions.hpp for topics.
struct SourcePosition {
  PositionKey key;
  std::string bytes;

  // As a change in a commit, such a position deletes its key from the ledger.
  [[nodiscard]] bool is_forgotten() const { return bytes.empty(); }
};

// The bytes hold their key too.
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

  void record(SourcePosition position);
  void forget(const PositionKey& key);
  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }
  // The positions recorded or forgotten since the last call.
  [[nodiscard]] std::vector<SourcePosition> take_changes();

  [[nodiscard]] const SourcePosition* find(const PositionKey& key) const;
  [[nodiscard]] std::vector<const SourcePosition*> positions() const;

 private:
  std::map<PositionKey, SourcePosition> positions_;
  std::set<PositionKey> changed_;
};

}  // namespace wmark
