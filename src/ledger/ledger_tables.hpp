#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/row_buffer.hpp"
#include "ledger/page_archive.hpp"
#include "ledger/records.hpp"
#include "ledger/sqlite.hpp"
#include "plan/plan.hpp"

namespace wmark {

struct KeptBadRecord {
  std::string source;
  int64_t line = 0;
  std::string problem;
  std::string text;
};

// What a job has published or seen, copied so that another thread can write it.
struct Entries {
  RowBuffer rows;
  std::map<int64_t, EvidencePack> evidence;  // By the minute of the event time.
  std::vector<KeptBadRecord> bad_records;
};

// What a commit writes on top of the Entries already in its transaction.
struct Commit {
  StateChanges state;
  Checkpoint checkpoint;     // LedgerTables::commit completes it.
  std::optional<Plan> plan;  // Replaces the stored one.
  std::vector<SourcePosition> sources;
  std::vector<OutputPosition> outputs;
  std::vector<SettingsRecord> settings;
  std::optional<BackfillRecord> backfill;
  Time clock = kNoTime;  // The job's clock. If set, `activity` is recorded.
  Activity activity;
};

// Does the writing to a ledger's tables, on one thread at a time.
class LedgerTables {
 public:
  LedgerTables(const std::string& path, const JobShape& shape, const Checkpoint& last);

  // Writes into the open transaction. Readers see nothing until `commit`.
  void write(const Entries& entries);
  void commit(Commit& commit);
  // Rewrites the last checkpoint with `problems`. Does nothing if a transaction is open.
  void report(std::vector<std::string> problems);

 private:
  void begin();
  void commit_checkpoint();
  void write_rows(const RowBuffer& rows);
  void add_to_publication(const Row& row);
  void bind_fact(Statement& insert, const Row& row) const;
  void close_publication();
  void write_publications(const Commit& commit);
  void write_state(const StateChanges& state);
  void write_history(const Commit& commit);

  Database database_;
  const JobShape& shape_;
  Statement insert_fact_;
  Statement insert_facts_;
  PageArchive archive_;
  Checkpoint checkpoint_;  // The last one committed.
  bool is_in_transaction_ = false;
  int64_t last_sequence_;
  Time last_published_at_;
  std::vector<Publication> publications_;    // Of this transaction.
  std::optional<PublicationDigest> digest_;  // Of the last publication, while it is open.
};

}  // namespace wmark
