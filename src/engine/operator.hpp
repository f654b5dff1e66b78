#pragma once

#include "core/serial.hpp"
#include "engine/late_rules.hpp"
#include "engine/row.hpp"
#include "engine/state/open_tables.hpp"
#include "engine/state/sealed_tables.hpp"

namespace wmark {

// What the engine lends to its operator.
struct OperatorContext {
  EngineListener& listener;
  bool records_missed = false;  // Whether anyone wants rows of that kind.
  bool is_saved = false;        // Whether its state ever will be.
  size_t side = 0;              // Of the events in hand, in a join.
  Watermark watermark;
  Time clock = kNoTime;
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

  void publish(Row row) const {
    row.watermark = watermark.time;
    row.published_at = clock;
    listener.on_row(row);
  }
};

// Turns events into rows. The engine around it keeps the watermark, the clock and the counters.
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  // Judges an event by the context's watermark, and takes it in.
  virtual Verdict add(const Batch& batch, size_t row) = 0;

  // Events may be given to `add_usual` while the watermark stays before this time.
  [[nodiscard]] virtual Time steady_until() const { return kNoTime; }
  // Takes in at once those of the events that are on time and ordinary, in any order. Returns the
  // others, counted from the first, for `add`, which may find no duplicate among them.
  virtual std::span<const uint32_t> add_usual(const Events& /*events*/,
                                              std::span<const Watermark> /*before*/) {
    return {};
  }

  // Publishes what the watermark has sealed. The engine calls it once that reaches `next_seal`.
  virtual void seal() = 0;
  [[nodiscard]] Time next_seal() const { return next_seal_; }
  // The watermark that would leave no event up to `newest` in an open window, or kNoTime.
  [[nodiscard]] virtual Time last_seal(Time newest) = 0;
  [[nodiscard]] virtual int64_t open_windows() = 0;

  // The earliest time at which an event can still change a row, or kNoTime if there is no bound.
  [[nodiscard]] virtual Time first_changeable(Watermark /*watermark*/) const { return kNoTime; }

  // Throws SumOverflow if the event would make one of its windows overflow, and changes nothing. Of
  // sessions, it tries only the open one that the event would extend.
  virtual void try_sums(const Batch& /*batch*/, size_t /*row*/) {}

  // What the user should be told, once, or nothing.
  [[nodiscard]] virtual std::string take_notice(bool /*is_ending*/) { return ""; }

  // Silence has moved the watermark over this range, which `seal` has yet to see.
  virtual void note_silence(Time /*from*/, Time /*to*/) {}

  virtual void publish_corrections() = 0;
  [[nodiscard]] bool has_corrections() const { return has_corrections_; }

  // Memory that is not in the context's tables.
  [[nodiscard]] virtual size_t private_bytes() const = 0;

  // These are for state outside the context's tables, which are saved after it and restored before.
  virtual void save(SerialWriter& out) = 0;
  virtual void restore(SerialReader& in) = 0;
  // The same for what the first version of the header lacked, which comes at its end.
  virtual void save_additions(SerialWriter& /*out*/) {}
  virtual void restore_additions(SerialReader& /*in*/) {}

 protected:
  Time next_seal_ = kNever;
  bool has_corrections_ = false;
};

}  // namespace wmark
