#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/serial.hpp"
#include "engine/counters.hpp"
#include "engine/late_rules.hpp"
#include "engine/row.hpp"
#include "input/source_history.hpp"

// What a ledger holds besides rows and the engine's state.
namespace wmark {

struct Settings {
  Duration lateness = 0;
  Policy policy = Policy::update;
  std::optional<Duration> horizon;
  std::optional<Duration> idle_timeout;
  std::optional<Duration> max_future;
  std::optional<Time> until;  // If set, `lateness` is temporary and ends at this time.

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct SettingsRecord {
  Settings settings;
  std::string reason;
  Time changed_at = kNoTime;  // On the job's clock.
  Time watermark = kNoTime;
};

struct BackfillRecord {
  int64_t generation = 0;
  Time made_at = 0;
  Time from = 0;
  Time to = 0;
  int64_t events = 0;
  uint64_t digest = 0;  // Of the events' ids, whatever their order.
  std::string sources;
  std::string reason;
};

// Consecutive rows that were published together for one window: a row of the table `runs`.
struct Publication {
  int64_t first_sequence = 0;
  int64_t last_sequence = 0;
  Window window;
  RowKind kind = RowKind::seal;
  Cause cause = Cause::none;
  int64_t backfill = 0;  // Its generation.
  Time published_at = kNoTime;
  Time watermark = kNoTime;
  Totals added;  // The sum of the rows' deltas, or of seals' values.
  uint64_t checksum = 0;
};

// Builds a publication's totals and checksum from its rows, for the writer and for `verify` alike.
class PublicationDigest {
 public:
  void add(const Row& row);
  // The publication's other members must be final.
  void complete(Publication& publication) const;

 private:
  Totals added_;
  uint64_t checksum_ = 0;
  std::string bytes_;
};

// The evidence for one late event. The string views are not owned.
struct LateEvent {
  int64_t next_sequence = 0;  // The rows that it caused have this number or a later one.
  std::string_view id;        // `id` and `group` are the texts of Keys.
  std::string_view group;
  Time event_time = 0;
  Time ingest_time = kNoTime;
  Time watermark = 0;  // The watermark when it arrived.
  Decimal amount;
  std::string_view source;
  int64_t line = 0;
  bool is_dropped = false;
};

// Packs the evidence for events that happened in one minute.
class EvidencePack {
 public:
  void add(const LateEvent& event);
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  // Reads a pack's next event. The pack is delta-encoded, so `event` must hold the previous event,
  // or be default-constructed for the first.
  static void read(SerialReader& in, LateEvent& event);

 private:
  std::string bytes_;
  std::string source_;
  LateEvent last_;  // Only its numbers are valid.
};

// The counters as they stood at some time, or their change since.
struct Activity {
  int64_t events = 0;
  int64_t late = 0;
  int64_t bad = 0;

  static Activity of(const Counters& counters) {
    return {counters.on_time + counters.late.events, counters.late.events, counters.bad};
  }
};

// How far rows or records have been written to a destination, as a ledger stores it.
struct OutputPosition {
  std::string name;
  int64_t last_sequence = 0;
  std::array<int64_t, 2> state{};  // Opaque here. See job/output_positions.hpp.
};

// What each commit records of the job as a whole.
struct Checkpoint {
  std::string engine_header;
  int64_t last_sequence = 0;
  Time last_published_at = kNoTime;
  Time committed_at = 0;  // On the wall clock.
  bool replays = false;
  bool is_live = false;
  bool has_stopped = true;  // The job shut down cleanly.
  std::vector<std::string> fields_seen;
  // Where a join last read its left and its right side, so that a swap can be refused.
  std::vector<std::string> join_sources;
  uint64_t digest = 0;                // Of the tables plan, settings and backfills.
  std::vector<std::string> problems;  // Messages for whoever runs the job, a sentence each.
  std::string absences;               // Fields missing from recent events; see Survey.

  [[nodiscard]] std::string save() const;
  static Checkpoint restored(std::string_view bytes);
};

}  // namespace wmark
