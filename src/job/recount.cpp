#include "job/recount.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "engine/windows/window_operator.hpp"
#include "job/audit_job.hpp"
#include "job/backfill_sources.hpp"

namespace wmark {

namespace {

WindowOperator& windows_of(Engine& engine) {
  return dynamic_cast<WindowOperator&>(engine.operation());
}

// Reads the files as the job would, so that the same events are duplicates.
AuditJob reading_like(Engine& current, const BackfillJob& job) {
  const EngineSpec& spec = current.spec();
  AuditJob reading{.input = job.input,
                   .bad_records = job.bad_records,
                   .watermark = job.partitions,
                   .dedupe = job.dedupe};
  reading.watermark.lateness = spec.watermark.lateness;
  if (job.dedupe && spec.replays) reading.watermark.idle_timeout = spec.watermark.idle_timeout;
  reading.first_changeable = [&current](Watermark watermark) {
    // The job's own rules have moved on with its watermark.
    LateRules rules;
    rules.change(current.spec().policy, current.spec().horizon, {});
    return rules.first_changeable(windows_of(current).windowing(), watermark);
  };
  reading.ends_partitions = std::ranges::count(current.tracker().partitions(),
                                               Partition::State::finished, &Partition::state) > 0;
  reading.input.checks_order = false;
  return reading;
}

// Under `drop` or a horizon, the job forgets an id once a repeat of its event can only be missed.
// A recount must not then restore that repeat.
class RetryFilter {
 public:
  RetryFilter(const EngineSpec& spec, const std::optional<DedupeSpec>& dedupe) {
    const bool forgets = spec.policy != Policy::update || spec.horizon;
    if (dedupe && !dedupe->within && forgets) dedupe_ = dedupe;
  }

  bool is_retry(const Batch& batch, size_t row) {
    if (!dedupe_ || dedupe_->is_null(batch.keys[dedupe_->column][row])) return false;
    text_.clear();
    SerialWriter(text_).integer(batch.event_time[row]);
    const Key event(text_ += batch.keys[dedupe_->column][row].text());
    if (seen_.find(event) != KeyTable::kAbsent) return true;
    seen_.add(event);
    return false;
  }

 private:
  std::optional<DedupeSpec> dedupe_;
  KeyTable seen_;
  std::string text_;
};

void keep_id(const Key& id, Time time, Recount& recount) {
  if (is_null_id(id)) {
    recount.all_have_ids = false;
    return;
  }
  const StateTable::Index known = recount.ids.size();
  recount.has_repeated_ids |=
      recount.ids.find_or_add(id, std::array{Backfills::mark_of(time)}) < known;
}

}  // namespace

Recount recount_files(const BackfillJob& job, const Ledger& ledger, Engine& current,
                      const Environment& environment) {
  Recount recount;
  DeafListener nobody;
  Engine engine({.shape = ledger.shape(), .watermark = {.advances_by_file = true}}, nobody);
  engine.start();
  windows_of(engine).silent_steps().add_all_of(windows_of(current).silent_steps());
  RetryFilter retries(current.spec(), job.dedupe);
  const auto take = [&](const Events& events, std::span<const Watermark>) {
    const std::vector<Key>& ids = events.batch->keys[job.id_column];
    size_t first_inside = events.begin;
    for (size_t row = events.begin; row < events.end; ++row) {
      recount.ids.look_ahead(ids, row);
      const Time time = events.batch->event_time[row];
      if (time < job.range.from || time >= job.range.to || retries.is_retry(*events.batch, row)) {
        engine.add({events.batch, std::exchange(first_inside, row + 1), row});
        continue;
      }
      keep_id(ids[row], time, recount);
      recount.digest += checksum(ids[row].text(), static_cast<uint64_t>(time));
      ++recount.events;
    }
    engine.add({events.batch, first_inside, events.end});
  };
  // Duplicates are left out first, since the original of one may lie outside the range.
  AuditJob reading = reading_like(current, job);
  // Only the job's conventions, since the files must have its fields themselves.
  std::ranges::copy_if(
      ledger.checkpoint().fields_seen, std::back_inserter(reading.fields_seen),
      [](const std::string& seen) { return seen.find('\0') != std::string::npos; });
  SourceHistory given;  // So that a file and its copy count once.
  reading.input.files.history = &given;
  reading.input.files.is_recount = true;
  static_cast<void>(run_audit(reading, take, environment));

  for (StateTable::Index row = 0; recount.has_repeated_ids && row < recount.ids.size(); ++row)
    recount.ids.change(row)[0] = Decimal::null();
  engine.seal_through(2 * kTimeLimit);
  for (const SavedRows& saved : engine.save().sealed.merged) {
    auto& tables = saved.table.kind == TableId::Kind::window ? recount.windows : recount.sightings;
    tables.try_emplace(saved.table, saved.width).first->second.load(saved.rows);
  }
  recount.positions = positions_after(job, ledger, current.tracker().newest(), environment.notify);
  return recount;
}

}  // namespace wmark
