#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/overflow.hpp"
#include "core/serial.hpp"
#include "engine/kept_row.hpp"
#include "engine/late_rules.hpp"
#include "engine/recount.hpp"
#include "engine/row_buffer.hpp"
#include "engine/state/open_tables.hpp"
#include "engine/state/sealed_tables.hpp"

namespace wmark {

// Events of one side, as the sequencer passed them on. No barrier lies among them.
struct SequencedEvents {
  Events events;
  const Watermark* watermarks = nullptr;  // One for each event.
  size_t side = 0;
  // A join numbers each side's events from 1. If `numbers` is null, they are consecutive.
  int64_t first_number = 0;
  const int64_t* numbers = nullptr;

  [[nodiscard]] int64_t number_of(size_t offset) const {
    return numbers != nullptr ? numbers[offset] : first_number + static_cast<int64_t>(offset);
  }
};

// Where a row stands among those of one barrier. An operator publishes in this order, and rows of
// equal order by group, so that the rows of several shards can be merged.
struct RowOrder {
  int phase = 0;
  int64_t major = 0;
  int64_t minor = 0;

  friend auto operator<=>(const RowOrder&, const RowOrder&) = default;
};

// Takes an operator's output, on its shard's thread.
class OperatorListener {
 public:
  OperatorListener() = default;
  OperatorListener(const OperatorListener&) = delete;
  OperatorListener& operator=(const OperatorListener&) = delete;
  virtual ~OperatorListener() = default;

  // Rows have been added to `rows`, all for one event or of one RowOrder. It may take them out.
  virtual void on_rows() = 0;
  // Only for an event that is late or a duplicate.
  virtual void on_verdict(const Batch& batch, size_t row, Verdict verdict) = 0;

  RowBuffer rows;
};

// An operator's state tables, and where the stream stands for it. Each shard has one.
struct OperatorContext {
  OperatorListener* listener = nullptr;
  bool records_missed = false;      // Whether anyone wants rows of kind `missed`.
  bool is_saved = false;            // Whether the state will ever be saved.
  std::optional<size_t> id_column;  // Among a batch's keys. Needed once there has been a backfill.

  Watermark watermark;
  Time clock = kNoTime;
  size_t side = 0;  // Of the event that is being judged,
  size_t row = 0;   // and its row in its batch.
  RowOrder order;   // Of the rows that are being published at a barrier.

  LateRules rules;
  OpenTables open;
  SealedTables sealed;

  // The job never had the input from before this time, so it withholds the rows that needed that.
  Time begins_at = kNoTime;
  Totals withheld;            // The events in those rows, each once.
  bool has_withheld = false;  // In this run.

  void withhold(const Totals& events) {
    withheld += events;
    has_withheld = true;
  }

  void publish(Row published) const {
    published.watermark = watermark.time;
    published.published_at = clock;
    listener->rows.add(published);
    listener->on_rows();
  }

  // Publishes a row like `like` for each `has_row(index)` of the table, in the order of its keys.
  // `fill(index, numbers)` writes the row's values and delta, and returns its revision.
  template <typename HasRow, typename Fill>
  void publish_each(Row like, StateTable& table, HasRow has_row, Fill fill) const {
    constexpr size_t kRowsPerCall = 2048;
    like.watermark = watermark.time;
    like.published_at = clock;
    RowBuffer& rows = listener->rows;
    size_t added = 0;
    table.for_each_in_key_order([&](StateTable::Index index) {
      if (!has_row(index)) return;
      if (added++ == 0) rows.begin_section(like);
      rows.add_to_section(table.key(index), [&](Decimal* numbers) { return fill(index, numbers); });
      if (added < kRowsPerCall) return;
      added = 0;
      listener->on_rows();
    });
    if (added > 0) listener->on_rows();
  }

  // Calls `add(batch, row)` under the watermark of the event at `offset`, and reports its Verdict.
  template <typename Add>
  [[gnu::always_inline]] void judge(const SequencedEvents& input, size_t offset, Add add) {
    const Batch& batch = *input.events.batch;
    watermark = input.watermarks[offset];
    row = input.events.begin + offset;
    Verdict verdict;
    summing_event(batch, row, [&] { verdict = add(batch, row); });
    if (verdict.is_late || verdict.is_duplicate) listener->on_verdict(batch, row, verdict);
  }
};

// Turns the events of some groups into rows. A job has one for each shard, all of one class. The
// functions that take `all` answer for the whole job: they are called on the first of those.
class Operator {
 public:
  using All = std::span<Operator* const>;

  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  virtual void add(const SequencedEvents& input) = 0;
  // Throws SumOverflow if the event would make one of its windows overflow, and changes nothing. Of
  // sessions, it tries only the open one that the event would extend.
  virtual void try_sums(const Batch& /*batch*/, size_t /*row*/) {}

  // Publishes whatever the watermark has sealed, which may be nothing. `with_corrections` says that
  // pending corrections are due too, perhaps because another shard has a seal.
  virtual void seal(bool with_corrections) = 0;
  virtual void publish_corrections() = 0;
  // Silence has moved the watermark over this range, which `seal` has yet to see.
  virtual void note_silence(Time /*from*/, Time /*to*/) {}

  // `seal` has no seal to publish before the watermark reaches this.
  [[nodiscard]] virtual Time next_seal() const = 0;
  // The watermark that would leave no event up to `newest` in an open window, or kNoTime.
  [[nodiscard]] virtual Time last_seal(Time newest) = 0;
  [[nodiscard]] virtual int64_t open_windows(All all) = 0;
  // What the user should be told, once, or nothing.
  [[nodiscard]] virtual std::string take_notice(All /*all*/, bool /*is_ending*/) { return ""; }
  // The number of the last event of this side, if the operator numbers events.
  [[nodiscard]] virtual int64_t last_number(size_t /*side*/) const { return 0; }

  // Memory that is not in the context's tables, and about how many steps it takes to add that up.
  [[nodiscard]] virtual size_t private_bytes() const = 0;
  [[nodiscard]] virtual size_t cost_of_measuring() const { return 0; }

  // Moves private state into the context's tables, which are about to be saved.
  virtual void prepare_save() {}
  // The rest goes in the state's header, which every shard restores after its tables.
  virtual void save(All all, SerialWriter& header) = 0;
  virtual void restore(SerialReader& header) = 0;
  // The same for what format 1 lacked, which comes at the header's end.
  virtual void save_additions(All /*all*/, SerialWriter& /*header*/) {}
  virtual void restore_additions(SerialReader& /*header*/) {}

  // The rest is for a job that has one shard.

  // Gives a sealed table's saved rows.
  using SavedTable = std::function<std::string(const TableId&)>;
  // The groups whose saved state differs from their latest row in this window.
  [[nodiscard]] virtual std::vector<std::string> check(Window /*window*/,
                                                       const LatestRows& /*latest*/,
                                                       const SavedTable& /*saved*/) {
    return {};
  }
  // Throws a usage error if the range cannot be recounted.
  [[nodiscard]] virtual std::unique_ptr<Recount> begin_recount(Window /*range*/) {
    throw Error(
        ErrorKind::usage,
        "a backfill needs fixed windows: sessions and joins reach across the edges of any range");
  }
};

}  // namespace wmark
