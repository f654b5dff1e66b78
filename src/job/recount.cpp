#include "job/recount.hpp"

#include <algorithm>

#include "core/checksum.hpp"
#include "engine/windows/window_operator.hpp"
#include "job/audit_job.hpp"
#include "job/backfill_sources.hpp"

namespace wmark {

Recount recount_files(const BackfillJob& job, const Ledger& ledger, Time newest,
                      const SilentSteps& silent_steps, const Environment& environment) {
  Recount recount;
  DeafListener nobody;
  Engine engine({.shape = ledger.shape(), .watermark = {.advances_by_file = true}}, nobody);
  engine.start();
  dynamic_cast<WindowOperator&>(engine.operation()).silent_steps().add_all_of(silent_steps);
  const auto take = [&](const Events& events, std::span<const Watermark>) {
    const std::vector<Key>& ids = events.batch->keys[job.id_column];
    size_t first_inside = events.begin;
    for (size_t row = events.begin; row < events.end; ++row) {
      recount.ids.look_ahead(ids, row);
      const Time time = events.batch->event_time[row];
      if (time < job.range.from || time >= job.range.to) {
        engine.add({events.batch, std::exchange(first_inside, row + 1), row});
        continue;
      }
      recount.all_have_ids &= !ids[row].ends_in_null();
      if (!ids[row].ends_in_null()) recount.ids.find_or_add(ids[row], std::array{Decimal()});
      recount.digest += checksum(ids[row].text(), static_cast<uint64_t>(time));
      ++recount.events;
    }
    engine.add({events.batch, first_inside, events.end});
  };
  // Duplicates are left out first, since the original of one may lie outside the range.
  AuditJob reading{.input = job.input,
                   .bad_records = job.bad_records,
                   .watermark = ledger.engine_spec().watermark,
                   .dedupe = job.dedupe};
  reading.watermark.idle_timeout.reset();
  SourceHistory given;  // So that a file and its copy count once.
  reading.input.checks_order = false;
  reading.input.files.history = &given;
  reading.input.files.rotated = true;
  static_cast<void>(run_audit(reading, take, environment));

  engine.seal_through(2 * kTimeLimit);
  for (const SavedRows& saved : engine.save().sealed.merged) {
    auto& tables = saved.table.kind == TableId::Kind::window ? recount.windows : recount.sightings;
    tables.try_emplace(saved.table, saved.width).first->second.load(saved.rows);
  }
  recount.positions = positions_after(job, ledger, newest, environment.notify);
  return recount;
}

}  // namespace wmark
