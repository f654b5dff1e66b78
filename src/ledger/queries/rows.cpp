#include "ledger/queries/rows.hpp"

#include "engine/engine.hpp"

namespace wmark {
namespace {

class RowForwarder : public RowListener {
 public:
  explicit RowForwarder(const RowVisitor& visit) : visit_(visit) {}
  void on_row(const Row& row) override { visit_(row); }

 private:
  const RowVisitor& visit_;
};

}  // namespace

LatestRows latest_rows(Ledger& ledger, std::span<const Publication> publications,
                       const GroupFilter& groups, Time as_of) {
  LatestRows latest;
  for (const Publication& publication : publications) {
    if (publication.kind == RowKind::missed || publication.published_at > as_of) continue;
    ledger.for_each_row(publication, [&](const Row& row) {
      // Seals come in key order, so `end()` is the right insertion hint.
      if (groups.passes(row.group))
        latest.try_emplace(latest.end(), std::string(row.group))->second.keep(row);
    });
  }
  return latest;
}

void for_each_unpublished_row(Ledger& ledger, const RowVisitor& visit) {
  RowForwarder forwarder(visit);
  Engine engine(ledger.engine_spec(), forwarder, ledger.state());
  engine.use_archive(ledger.archive());
  engine.publish_corrections();
  engine.end_events();
  engine.seal_everything();
}

}  // namespace wmark
