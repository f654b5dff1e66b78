#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

// The types that the engine exchanges with its state store.
namespace wmark {

struct TableId {
  // The numbers are part of the ledger's format.
  enum class Kind : int64_t {
    slice = 1,           // Events for the windows that end from `time` to `detail`.
    total = 2,           // A cumulative period's windows so far.
    distinct_index = 3,  // For the period that ends at `time`, the windows that hold each value.
    window = 4,          // A sealed window's latest cells, and their revision.
    corrected = 5,       // A sealed window's pending corrections.
    missed = 6,          // A sealed window's missed events, not yet published.
    backfilled_ids = 7,  // The events that the backfill of generation `time` counted.
    seen_values = 8,     // For --dedupe: recent ids, or with an odd `detail`, a filter of old ones.
    open_sessions = 9,
    sealed_sessions = 10,
    last_session_ends = 11,
    join_events = 12,     // Join side `detail`'s events before `time`.
    awaiting_match = 13,  // An outer join's left events of `time`.
    silent_steps = 14,    // Ranges of cumulative steps sealed by an idle timeout.
    old_ids = 15,         // For --dedupe. None expires after `time`.
  };

  Kind kind = Kind::slice;
  Time time = kNoTime;
  int64_t detail = 0;

  friend auto operator<=>(const TableId&, const TableId&) = default;
};

struct SavedRows {
  TableId table;
  size_t width = 0;
  std::string rows;  // See StateTable.
};

// Open tables are saved as logs, in which later rows replace earlier ones. Apply `dropped` before
// `appended`.
struct OpenChanges {
  std::vector<TableId> dropped;
  std::vector<SavedRows> appended;
};

// Sealed tables are looked up a key at a time, so their rows come in key order. Several shards
// may each have rows of one table.
struct SealedChanges {
  std::vector<SavedRows> merged;
  std::vector<TableId> freed_through;  // Each also frees all earlier tables of its kind.

  void append(SealedChanges other) {
    std::ranges::move(other.merged, std::back_inserter(merged));
    std::ranges::move(other.freed_through, std::back_inserter(freed_through));
  }
};

struct StateChanges {
  std::string header;  // The watermark, counters and so on, rewritten in full each time.
  OpenChanges open;
  SealedChanges sealed;
};

struct SavedState {
  std::string header;
  std::vector<SavedRows> open;
};

// Sealed tables on disk.
class Archive {
 public:
  Archive() = default;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  // The time of the latest archived table of this kind, or kNoTime.
  [[nodiscard]] virtual Time last_time_of(TableId::Kind kind) = 0;

  // Returns the row's saved cells.
  [[nodiscard]] virtual std::optional<std::string> find(const TableId& table,
                                                        std::string_view key) = 0;
};

}  // namespace wmark
