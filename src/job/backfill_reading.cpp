#include "job/backfill_reading.hpp"

#include <algorithm>

#include "job/audit_job.hpp"

namespace wmark {

namespace {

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
    // Use fresh rules: the job's own have advanced with its watermark.
    LateRules rules;
    rules.change(current.spec().policy, current.spec().horizon, {});
    return current.kind().first_changeable(rules, watermark);
  };
  reading.ends_partitions = std::ranges::count(current.sequencer().tracker().partitions(),
                                               Partition::State::finished, &Partition::state) > 0;
  reading.input.checks_order = false;
  return reading;
}

// Under `drop` or a horizon, the job forgets an id once a duplicate could only be recorded as
// missed. A recount would count such a duplicate, so this filters by id and event time.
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

}  // namespace

void read_for_recount(const BackfillJob& job, const Ledger& ledger, Engine& current,
                      Recount& recount, const Environment& environment) {
  RetryFilter retries(current.spec(), job.dedupe);
  const auto take = [&, range = recount.range()](const Events& events, std::span<const Watermark>) {
    size_t first_inside = events.begin;
    for (size_t row = events.begin; row < events.end; ++row) {
      if (!range.holds(events.batch->event_time[row]) || retries.is_retry(*events.batch, row))
        recount.add({events.batch, std::exchange(first_inside, row + 1), row});
    }
    recount.add({events.batch, first_inside, events.end});
  };
  // Duplicates are left out first, since the original of one may lie outside the range.
  AuditJob reading = reading_like(current, job);
  // Copy only the number conventions, whose entries contain a zero byte. The backfill's files must
  // supply the job's fields themselves.
  std::ranges::copy_if(ledger.checkpoint().fields_seen, std::back_inserter(reading.fields_seen),
                       [](const std::string& seen) { return seen.contains('\0'); });
  SourceHistory given;  // So that a file and its copy count once.
  reading.input.files.history = &given;
  reading.input.files.is_recount = true;
  static_cast<void>(run_audit(reading, take, environment));
}

}  // namespace wmark
