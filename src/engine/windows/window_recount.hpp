#pragma once

#include <map>
#include <memory>

#include "engine/recount.hpp"
#include "engine/windows/window_operator.hpp"

namespace wmark {

// Recounts fixed windows with a second operator, `counter_`, whose watermark is held back until
// `finish` so that no event is late. `job` is the ledger's own operator.
class WindowRecount final : public Recount, private OperatorListener {
 public:
  WindowRecount(WindowOperator& job, Window range);

  [[nodiscard]] Window range() const override { return {backfill_.from, backfill_.to}; }
  void add(const Events& events) override;
  RecountFacts finish() override;

  [[nodiscard]] std::vector<Window> windows() const override;
  [[nodiscard]] bool restates(Window window) const override {
    return backfill_.covers(window) && job_.is_restatable(window);
  }
  RecountedWindow restate(Window window, LatestRows latest) override;
  void keep() override;

 private:
  void narrow_to_whole_windows(Window range);
  void keep_id(const Key& id, Time time);

  // The result is read from the second operator's sealed tables, and not from its rows.
  void on_rows() override { rows.clear(); }
  void on_verdict(const Batch& /*batch*/, size_t /*row*/, Verdict /*verdict*/) override {}

  WindowOperator& job_;
  Backfill backfill_;
  RecountFacts facts_;
  OperatorContext context_;
  WindowOperator counter_;
  std::vector<Watermark> no_watermarks_;
  StateTable ids_{1};  // Maps each id to Backfills::mark_of(its event's time).
  std::map<TableId, StateTable> windows_;
  std::map<TableId, StateTable> distinct_index_;
};

}  // namespace wmark
