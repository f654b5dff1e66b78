#include "ledger/queries/show.hpp"

#include "engine/operator_kind.hpp"
#include "ledger/queries/status.hpp"

namespace wmark {
namespace {

void show_open(Ledger& ledger, const ShowQuery& query, const RowVisitor& visit) {
  const auto kind = OperatorKind::of(ledger.shape());
  const Time watermark = read_status(ledger).watermark;
  for_each_unpublished_row(ledger, [&](Row row) {
    const std::optional<Window> open = kind->open_range_of(row);
    if (!open || open->start < query.range.from || open->end > query.range.to ||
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
  ledger.for_each_window(query.range, [&](std::span<const Publication> publications) {
    if (query.view == View::latest) {
      for (const auto& [group, kept] :
           latest_rows(ledger, publications, query.groups, query.as_of)) {
        if (kept.row().kind != RowKind::withdraw) visit(kept.row());
      }
      return;
    }
    for (const Publication& publication : publications) {
      const RowKind kind_shown =
          publication.kind == RowKind::withdraw ? RowKind::correction : publication.kind;
      if (kind_shown != kind || publication.published_at > query.as_of) continue;
      ledger.for_each_row(publication, [&](const Row& row) {
        if (query.groups.passes(row.group)) visit(row);
      });
    }
  });
}

}  // namespace wmark
