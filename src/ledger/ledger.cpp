#include "ledger/ledger.hpp"

#include "ledger/guarded.hpp"
#include "ledger/ledger_file.hpp"
#include "ledger/schema.hpp"

namespace wmark {
namespace {

template <typename Enum>
Enum named(std::optional<std::string_view> name, Enum last, const Database& database) {
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    if (name_of(static_cast<Enum>(index)) == name.value_or("")) return static_cast<Enum>(index);
  }
  database.throw_damaged("a kind, cause or policy is not known");
}

JobRecord begin_reading(const Database& database) {
  database.execute("PRAGMA query_only = ON; BEGIN");
  return read_job_record(database);
}

Publication read_publication(Statement& row, const Database& database) {
  Publication publication{row.integer(), row.integer()};
  publication.window.end = row.integer();
  publication.window.start = row.integer();
  publication.kind = named(row.text(), RowKind::missed, database);
  publication.cause = named(row.text_or_null(), Cause::backfill, database);
  publication.backfill = row.integer();
  publication.published_at = row.integer();
  publication.watermark = row.integer_or_null().value_or(kNoTime);
  publication.added = {row.integer(), row.decimal()};
  // `published_at` is set at commit, after the checksum is computed, so it is XORed in separately.
  publication.checksum = static_cast<uint64_t>(row.integer() ^ publication.published_at);
  return publication;
}

void unpack_evidence(std::string_view pack, const Database& database,
                     const std::function<void(const LateEvent&)>& visit) {
  LateEvent event;
  for (SerialReader in(unguarded(pack, database, "the evidence")); !in.done();) {
    EvidencePack::read(in, event);
    visit(event);
  }
}

}  // namespace

Ledger::Ledger(const std::string& path, View view)
    : database_(open_ledger(path)),
      job_(begin_reading(database_)),
      shape_(shape_of(job_.plan)),
      archive_(database_),
      facts_(database_, "SELECT * FROM facts WHERE seq BETWEEN ? AND ? ORDER BY seq") {
  if (view == View::moving) database_.execute("COMMIT");
  database_.set_tidies_on_close(true);
}

std::vector<SettingsRecord> Ledger::settings() const {
  std::vector<SettingsRecord> history;
  Statement row(database_,
                "SELECT lateness, policy, horizon, idle_timeout, max_future, until, reason, "
                "changed_at, watermark FROM settings ORDER BY position");
  while (row.next()) {
    history.push_back(
        {{row.integer(), named(row.text(), Policy::side, database_), row.integer_or_null(),
          row.integer_or_null(), row.integer_or_null(), row.integer_or_null()},
         std::string(row.text()),
         row.integer_or_null().value_or(kNoTime),
         row.integer_or_null().value_or(kNoTime)});
  }
  return history;
}

std::vector<BackfillRecord> Ledger::backfills() const {
  std::vector<BackfillRecord> all;
  for (Statement row(database_, "SELECT * FROM backfills ORDER BY generation"); row.next();) {
    all.push_back({row.integer(), row.integer(), row.integer(), row.integer(), row.integer(),
                   static_cast<uint64_t>(row.integer()), std::string(row.text()),
                   std::string(row.text())});
  }
  return all;
}

std::vector<SourcePosition> Ledger::sources() const {
  std::vector<SourcePosition> all;
  for (Statement row(database_, "SELECT position FROM sources"); row.next();) {
    all.push_back(restore_position(unguarded(row.text(), database_, "a source's position")));
  }
  return all;
}

std::vector<OutputPosition> Ledger::outputs() const {
  std::vector<OutputPosition> all;
  for (Statement row(database_, "SELECT * FROM outputs"); row.next();) {
    all.push_back({std::string(row.text()), row.integer(), {row.integer(), row.integer()}});
  }
  return all;
}

EngineSpec Ledger::engine_spec() const {
  const std::vector<SettingsRecord> history = settings();
  const Settings last = history.empty() ? Settings{} : history.back().settings;
  return {.shape = shape_,
          .watermark = {.lateness = last.lateness,
                        .idle_timeout = last.idle_timeout,
                        .max_future = last.max_future},
          .policy = last.policy,
          .horizon = last.horizon,
          .replays = job_.checkpoint.replays,
          .records_missed = true,
          .is_saved = true};
}

SavedState Ledger::state(bool with_tables) const {
  SavedState state{job_.checkpoint.engine_header};
  Statement row(database_,
                "SELECT kind, time, detail, width, piece FROM open_state ORDER BY position");
  while (with_tables && row.next()) {
    const TableId table{static_cast<TableId::Kind>(row.integer()), row.integer(), row.integer()};
    if (const int64_t width = row.integer(); width != kContinuesBlob) {
      state.open.push_back({table, static_cast<size_t>(width)});
    } else if (state.open.empty() || state.open.back().table != table) {
      database_.throw_damaged("a blob of the open state lacks its start");
    }
    state.open.back().rows += unguarded(row.text(), database_, "the open state");
  }
  return state;
}

void Ledger::for_each_window(TimeRange range,
                             const std::function<void(std::span<const Publication>)>& visit) const {
  Statement row(database_,
                "SELECT * FROM runs WHERE window_end > ? AND window_end <= ? AND window_start >= ? "
                "ORDER BY window_end, window_start, first_seq");
  row.with(range.from, range.to, shape_.windows.step > 0 ? kNoTime : range.from);
  std::vector<Publication> publications;
  while (row.next()) {
    const Publication publication = read_publication(row, database_);
    if (!publications.empty() && publications[0].window != publication.window)
      visit(std::exchange(publications, {}));
    publications.push_back(publication);
  }
  if (!publications.empty()) visit(publications);
}

void Ledger::for_each_publication_after(
    int64_t sequence, const std::function<void(const Publication&)>& visit) const {
  Statement row(database_, "SELECT * FROM runs WHERE first_seq > ? ORDER BY first_seq");
  for (row.with(sequence); row.next();) visit(read_publication(row, database_));
}

std::vector<Publication> Ledger::publications_holding(int64_t first, int64_t last) const {
  Statement row(database_,
                "SELECT * FROM runs WHERE last_seq >= ?1 AND first_seq <= ?2 AND first_seq >= "
                "(SELECT max(first_seq) FROM runs WHERE first_seq <= ?1) ORDER BY first_seq");
  std::vector<Publication> publications;
  for (row.with(first, last); row.next();) publications.push_back(read_publication(row, database_));
  return publications;
}

int64_t Ledger::count_rows(RowKind kind, Cause cause) const {
  Statement row(database_,
                "SELECT coalesce(sum(last_seq - first_seq + 1), 0) FROM runs "
                "WHERE kind = ? AND coalesce(cause, '') = ?");
  return row.with(name_of(kind), name_of(cause)).next() ? row.integer() : 0;
}

void Ledger::for_each_row(const Publication& publication,
                          const std::function<void(const Row&)>& visit) {
  std::vector<Decimal> values(shape_.value_count());
  std::vector<Decimal> delta(values.size());
  std::string group;
  Row row{.kind = publication.kind,
          .window = publication.window,
          .cause = publication.cause,
          .watermark = publication.watermark,
          .published_at = publication.published_at};
  if (publication.kind != RowKind::missed) row.values = values;
  if (publication.kind != RowKind::seal) row.delta = delta;
  for (facts_.with(publication.first_sequence, publication.last_sequence); facts_.next();) {
    row.sequence = facts_.integer();
    row.revision = facts_.integer();
    group.clear();
    for (size_t field = 0; field < shape_.by.size(); ++field) {
      if (field > 0) group += Key::kSeparator;
      append_key_part(group, facts_.text_or_null());
    }
    row.group = group;
    for (Decimal& value : values) value = facts_.decimal();
    for (size_t value = 0; value < delta.size(); ++value) {
      delta[value] = shape_.has_delta(value) ? facts_.decimal() : Decimal::null();
    }
    visit(row);
  }
}

void Ledger::for_each_late_event(TimeRange range,
                                 const std::function<void(const LateEvent&)>& visit) const {
  Statement pack(
      database_,
      "SELECT events FROM evidence WHERE minute BETWEEN ? AND ? ORDER BY minute, position");
  for (pack.with(floor_div(range.from, kMinute), floor_div(range.to - 1, kMinute)); pack.next();) {
    unpack_evidence(pack.text(), database_, [&](const LateEvent& event) {
      if (event.event_time >= range.from && event.event_time < range.to) visit(event);
    });
  }
}

void Ledger::for_each_late_event_after(int64_t sequence,
                                       const std::function<void(const LateEvent&)>& visit) const {
  Statement pack(database_,
                 "SELECT written_after_seq, events FROM evidence ORDER BY position DESC");
  while (pack.next() && pack.integer() >= sequence) {
    unpack_evidence(pack.text(), database_, [&](const LateEvent& event) {
      if (event.next_sequence > sequence) visit(event);
    });
  }
}

Activity Ledger::activity_as_of(Time time) const {
  Statement row(database_,
                "SELECT events, late, bad FROM activity WHERE minute < ? ORDER BY minute DESC");
  if (!row.with(floor_div(time, kMinute)).next()) return {};
  return {row.integer(), row.integer(), row.integer()};
}

int64_t Ledger::last_sequence_as_of(Time time) const {
  Statement row(database_,
                "SELECT last_seq FROM runs WHERE published_at <= ? ORDER BY first_seq DESC");
  return row.with(time).next() ? row.integer() : 0;
}

}  // namespace wmark
