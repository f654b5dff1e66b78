#pragma once

#include <cstdint>
#include <vector>

#include "core/serial.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// A recount of the sealed windows that lie within [from, to).
struct Backfill {
  Time from = 0;
  Time to = 0;
  bool has_ids = false;  // Without ids, a late event may or may not have been counted already.

  [[nodiscard]] bool covers(Window window) const {
    return from <= window.start && window.end <= to;
  }
};

// A job's backfills. Each has a generation, counted from 1.
class Backfills {
 public:
  // Whether a backfill has already counted an event that arrives after it.
  enum class Knows { no, yes, unsure };

  // A backfill stores a mark with each id that it counted. An id may name a device and not an
  // event, so the mark encodes the event's time. It is null if the recount saw repeated ids.
  [[nodiscard]] static Decimal mark_of(Time time) { return Decimal::whole(2 * time + 1); }
  [[nodiscard]] static Knows compare(Decimal mark, Time time) {
    const bool has_no_time = mark == Decimal();  // Older ledgers store a mark of zero.
    return has_no_time || mark == mark_of(time) ? Knows::yes : Knows::unsure;
  }

  [[nodiscard]] int64_t count() const { return std::ssize(all_); }
  [[nodiscard]] const Backfill& at(int64_t generation) const {
    return all_[static_cast<size_t>(generation - 1)];
  }
  void add(Backfill backfill) { all_.push_back(backfill); }

  // The generation of the last backfill that covered `window`, or 0.
  [[nodiscard]] int64_t generation_of(Window window) const {
    int64_t generation = count();
    while (generation > 0 && !at(generation).covers(window)) --generation;
    return generation;
  }

  void save(SerialWriter& out) const {
    out.integer(count());
    for (const Backfill& backfill : all_) {
      for (const int64_t part : {backfill.from, backfill.to, int64_t{backfill.has_ids}})
        out.integer(part);
    }
  }

  void restore(SerialReader& in) {
    for (int64_t left = in.integer(); left > 0; --left)
      add({in.integer(), in.integer(), in.integer() != 0});
  }

 private:
  std::vector<Backfill> all_;
};

}  // namespace wmark
