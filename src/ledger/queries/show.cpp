#include "ledger/queries/show.hpp"

#include "ledger/queries/status.hpp"
#include "ledger/queries/tiling.hpp"

namespace wmark {
namespace {

void show_open(Ledger& ledger, const ShowQuery& query, const RowVisitor& visit) {
  const bool is_cumulative = ledger.shape().windows.step > 0;
  const Tiling periods(ledger.shape());
  const Time watermark = read_status(ledger).watermark;
  for_each_unpublished_row(ledger, [&](Row row) {
    // Of a cumulative period's open steps, only the last says anything of its own.
    // A session that will replace published ones comes as a correction.
    const bool is_open =
        row.kind == RowKind::seal || (row.kind == RowKind::correction && ledger.shape().gap > 0);
    if (!is_open || (is_cumulative && !periods.has(row.window))) return;
    const Time start = is_cumulative ? row.window.end - 1 : row.window.start;
    if (start < query.range.from || row.window.end > query.range.to ||
        !query.groups.passes(row.group))
      return;
    row.kind = RowKind::open;
    row.cause = Cause::none;
    row.delta = {};
    row.watermark = watermark;
    visit(row);
  });
}

}  // namespace

void show(Ledger& ledger, const ShowQuery& query, const RowVisitor& visit) {
  using View = ShowQuery::View;
  if (query.view == View::open) {
    show_open(ledger, query, visit);
    return;
  }
  const RowKind kind = query.view == View::sealed   ? RowKind::seal
                       : query.view == View::missed ? RowKind::missed
                                                    : RowKind::correction;
  ledger.for_each_window(query.range, [&](std::span<const Run> runs) {
    if (query.view == View::latest) {
      for (const auto& [group, kept] : latest_rows(ledger, runs, query.groups, query.as_of)) {
        if (kept.row().kind != RowKind::withdraw) visit(kept.row());
      }
      return;
    }
    for (const Run& run : runs) {
      const RowKind kind_shown = run.kind == RowKind::withdraw ? RowKind::correction : run.kind;
      if (kind_shown != kind || run.published_at > query.as_of) continue;
      ledger.for_each_row(run, [&](const Row& row) {
        if (query.groups.passes(row.group)) visit(row);
      });
    }
  });
}

}  // namespace wmark
