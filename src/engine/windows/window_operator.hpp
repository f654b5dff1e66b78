#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/missed_rows.hpp"
#include "engine/operator.hpp"
#include "engine/windows/assembler.hpp"
#include "engine/windows/backfills.hpp"
#include "engine/windows/distinct_index.hpp"
#include "engine/windows/restatements.hpp"
#include "engine/windows/selection_vector.hpp"
#include "engine/windows/silent_steps.hpp"
#include "engine/windows/slice_cache.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// Tumbling, hopping and cumulative windows. An event that is on time touches one slice.
class WindowOperator final : public Operator {
 public:
  WindowOperator(OperatorContext& context, const JobShape& shape);

  void add(const SequencedEvents& input) override;
  void try_sums(const Batch& batch, size_t row) override;
  void seal(bool with_corrections) override;
  void publish_corrections() override;
  void note_silence(Time from, Time to) override;

  [[nodiscard]] Time next_seal() const override { return next_window_end_; }
  [[nodiscard]] Time last_seal(Time newest) override;
  [[nodiscard]] int64_t open_windows(All all) override;
  [[nodiscard]] size_t private_bytes() const override { return assembler_->private_bytes(); }

  void save(All /*all*/, SerialWriter& header) override { backfills_.save(header); }
  void restore(SerialReader& header) override;

  [[nodiscard]] std::vector<std::string> check(Window window, const LatestRows& latest,
                                               const SavedTable& saved) override;
  [[nodiscard]] std::unique_ptr<Recount> begin_recount(Window range) override;

 private:
  friend class WindowRecount;
  enum Phase { corrections_phase, missed_phase, seals_phase };  // See RowOrder.

  // Whether the window may ever be corrected. Of a cumulative period, the total may; its steps may
  // under --restate-steps, or if silence sealed them.
  [[nodiscard]] bool is_restatable(Window window) const {
    return restates_all_ || windowing_.is_period(window) || silent_steps_.has(window);
  }
  // Whether it still may, under its policy and the horizon.
  [[nodiscard]] bool is_correctable(Window window) const {
    return context_.rules.corrects(window.end, context_.watermark) && is_restatable(window);
  }
  // Whether a late event would change the sealed window, so that its cells must be kept.
  [[nodiscard]] bool keeps_cells_of(Window window) const {
    return is_correctable(window) && !is_fragment(window);
  }
  // Whether a late event for one correctable window only has to be added to its next correction.
  [[nodiscard]] bool has_plain_corrections() const {
    return restates_all_ && layout_.distincts().empty() && backfills_.count() == 0 &&
           context_.begins_at == kNoTime;
  }
  // It began before the job did, and no backfill has made it whole.
  [[nodiscard]] bool is_fragment(Window window) const {
    return window.start < context_.begins_at && backfills_.generation_of(window) == 0;
  }

  struct OpenSlice {
    EndRange windows;
    StateTable* table = nullptr;  // Valid while the first window is open.
  };

  // Adds the events that are on time for the commonest slice, and returns the offsets of the rest.
  std::span<const uint32_t> add_usual(const Events& events, std::span<const Watermark> watermarks);
  Verdict add_one(const Batch& batch, size_t row);
  SliceCache<OpenSlice>::Entry& slice_at(Time time);
  StateTable& table_of(OpenSlice& slice);
  StateTable& slice_table(EndRange windows);
  [[gnu::noinline]] StateTable& begin_slice(EndRange windows);
  void learn_from(const StateTable& slice);
  void count_value(const Batch& batch, size_t row, const OpenSlice& slice, size_t distinct);
  void add_distinct(const Key& group, size_t cell, EndRange fresh, Time last_end);
  [[gnu::noinline]] Verdict add_late(const Batch& batch, size_t row, EndRange windows);
  [[nodiscard]] Backfills::Knows was_backfilled(const Batch& batch, size_t row, Window window);
  const std::vector<EndRange>& sight(const DistinctIndex::Event& event);
  void publish_seals(Window window, StateTable& assembled);
  void seal_window(Window window);
  void withhold(Window window, const StateTable& assembled);
  void plan_next_seal(bool carries_on, Time sealed_through);
  void free_past_horizon();

  OperatorContext& context_;
  const JobShape& shape_;
  Windowing windowing_;
  CellLayout layout_;
  bool restates_all_;
  bool has_corrections_ = false;
  std::unique_ptr<Assembler> assembler_;
  DistinctIndex distinct_index_;
  Restatements restatements_;
  MissedRows missed_;
  Backfills backfills_;
  SilentSteps silent_steps_;

  SliceCache<OpenSlice> slices_;
  SelectionVector rows_;
  std::vector<StateTable::Index> guesses_;
  StateTable::Hints hints_{};

  Time next_window_end_ = kNever;  // Of the next window that has rows.
  // For one new slice: the groups to begin with if most of them came last time, or else how many.
  StateTable::SharedKeys usual_groups_;
  size_t expected_groups_ = 0;
  std::vector<Decimal> values_;
  // For the event in hand: what `DistinctIndex::record` said, for each generation asked about.
  std::vector<std::pair<int64_t, std::vector<EndRange>>> sighted_;
};

}  // namespace wmark
