#include "ledger/queries/show.hpp"

#include "ledger/queries/status.hpp"
#include "ledger/queries/tiling.hpp"

namespace wmark {
namespace {

class RowForwarder : public EngineListener {
 public:
  explicit RowForwarder(const RowVisitor& visit) : visit_(visit) {}
  void on_row(const Row& row) override { visit_(row); }

 private:
  const RowVisitor& visit_;
};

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

void KeptRow::keep(const Row& row) {
  row_ = row;
  group_ = row.group;
  values_.assign(row.values.begin(), row.values.end());
  delta_.assign(row.delta.begin(), row.delta.end());
}

Row KeptRow::row() const {
  Row row = row_;
  row.group = group_;
  row.values = values_;
  row.delta = delta_;
  return row;
}

std::map<std::string, KeptRow, std::less<>> latest_rows(Ledger& ledger, std::span<const Run> runs,
                                                        const GroupFilter& groups, Time as_of) {
  std::map<std::string, KeptRow, std::less<>> latest;
  for (const Run& run : runs) {
    if (run.kind == RowKind::missed || run.published_at > as_of) continue;
    ledger.for_each_row(run, [&](const Row& row) {
      // Seals come in order, for which the hint is right.
      if (groups.passes(row.group))
        latest.try_emplace(latest.end(), std::string(row.group))->second.keep(row);
    });
  }
  return latest;
}

void for_each_unpublished_row(Ledger& ledger, const RowVisitor& visit) {
  RowForwarder forwarder(visit);
  Engine engine(ledger.engine_spec(), forwarder, ledger.state());
  engine.context().sealed.use_archive(ledger.archive());
  engine.publish_corrections();
  // Under this policy, nothing that seals is kept.
  engine.context().rules.change(Policy::drop, std::nullopt, engine.context().watermark);
  engine.seal_everything();
}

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
