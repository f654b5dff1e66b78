#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/missed_rows.hpp"
#include "engine/operator.hpp"
#include "engine/windows/assembler.hpp"
#include "engine/windows/backfills.hpp"
#include "engine/windows/restatements.hpp"
#include "engine/windows/sightings.hpp"
#include "engine/windows/silent_steps.hpp"
#include "engine/windows/slice_cache.hpp"
#include "engine/windows/usual_rows.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// Tumbling, hopping and cumulative windows. An event that is on time touches one slice.
class WindowOperator : public Operator {
 public:
  // `id_column` is among a batch's keys. It is needed only once there has been a backfill.
  WindowOperator(OperatorContext& context, const JobShape& shape, std::optional<size_t> id_column);

  Verdict add(const Batch& batch, size_t row) override;
  [[nodiscard]] Time steady_until() const override;
  std::span<const uint32_t> add_usual(const Events& events,
                                      std::span<const Watermark> before) override;
  void seal() override;
  [[nodiscard]] Time last_seal(Time newest) override;
  [[nodiscard]] int64_t open_windows() override;
  [[nodiscard]] Time first_changeable(Watermark watermark) const override {
    return context_.rules.first_changeable(windowing_, watermark);
  }
  void try_sums(const Batch& batch, size_t row) override;
  void note_silence(Time from, Time to) override;
  void publish_corrections() override;
  [[nodiscard]] size_t private_bytes() const override { return assembler_->private_bytes(); }
  void save(SerialWriter& out) override { backfills_.save(out); }
  void restore(SerialReader& in) override;

  [[nodiscard]] const Windowing& windowing() const { return windowing_; }
  [[nodiscard]] Backfills& backfills() { return backfills_; }
  [[nodiscard]] Restatements& restatements() { return restatements_; }
  [[nodiscard]] SilentSteps& silent_steps() { return silent_steps_; }
  // The total of a cumulative period is. Its steps are if the job says so, or silence sealed them.
  [[nodiscard]] bool is_restatable(Window window) const {
    return restates_all_ || windowing_.is_period(window) || silent_steps_.has(window);
  }
  // Whether a late event would change the sealed window, so that its cells must be kept.
  [[nodiscard]] bool keeps_cells_of(Window window) const {
    return context_.rules.corrects(window.end, context_.watermark) && is_restatable(window) &&
           !is_fragment(window);
  }

 private:
  // It began before the job did, and no backfill has made it whole.
  [[nodiscard]] bool is_fragment(Window window) const {
    return window.start < context_.begins_at && backfills_.generation_of(window) == 0;
  }

  struct OpenSlice {
    EndRange windows;
    StateTable* table = nullptr;  // Valid while the first window is open.
  };

  SliceCache<OpenSlice>::Entry& slice_at(Time time);
  StateTable& table_of(OpenSlice& slice);
  StateTable& slice_table(EndRange windows);
  [[gnu::noinline]] StateTable& begin_slice(EndRange windows);
  void learn_from(const StateTable& slice);
  void count_value(const Batch& batch, size_t row, const OpenSlice& slice, size_t distinct);
  void add_distinct(const Key& group, size_t cell, EndRange fresh, Time last_end);
  [[gnu::noinline]] Verdict add_late(const Batch& batch, size_t row, EndRange windows);
  [[nodiscard]] Backfills::Knows was_backfilled(const Batch& batch, size_t row, Window window);
  const std::vector<EndRange>& sight(const Sightings::Event& event);
  void publish_seals(Window window, StateTable& assembled);
  void seal_window(Window window);
  void withhold(Window window, const StateTable& assembled);
  void plan_next_seal(bool carries_on, Time sealed_through);
  void free_past_horizon();

  OperatorContext& context_;
  Windowing windowing_;
  CellLayout layout_;
  bool restates_all_;
  std::optional<size_t> id_column_;
  std::unique_ptr<Assembler> assembler_;
  Sightings sightings_;
  Restatements restatements_;
  MissedRows missed_;
  Backfills backfills_;
  SilentSteps silent_steps_;

  SliceCache<OpenSlice> slices_;
  UsualRows rows_;
  std::vector<StateTable::Index> guesses_;

  Time next_window_end_ = kNever;  // Of the next window that has rows.
  // For one new slice: the groups to begin with if most of them came last time, or else how many.
  StateTable::SharedKeys usual_groups_;
  size_t expected_groups_ = 0;
  std::vector<Decimal> values_;
  // For the event in hand: what `Sightings::record` said, for each generation asked about.
  std::vector<std::pair<int64_t, std::vector<EndRange>>> sighted_;
};

}  // namespace wmark
