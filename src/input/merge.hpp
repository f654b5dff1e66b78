#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "core/doorbell.hpp"
#include "input/cursor.hpp"

namespace wmark {

// A k-way merge of cursors. It orders events by the cursor's `arrival`, else by ingest time, else
// by event time, and on a tie takes the cursor that was added first. So the order does not depend
// on how events were batched.
class Merge {
 public:
  // With `passes_starved`, a cursor that has nothing to read does not hold the others up.
  Merge(bool passes_starved, size_t events_per_pump)
      : passes_starved_(passes_starved), events_per_pump_(events_per_pump) {}

  // In a join, `side` is part of the cursor's partition name, or all of it if the cursor has none.
  void add(std::unique_ptr<Cursor> cursor, std::optional<size_t> side = {});
  // For a partition that has no cursor: the next `pump` calls `on_partition_known` or
  // `on_partition_gone`. No name means the whole side.
  void expect(const std::string& partition, std::optional<size_t> side);
  void retire(const std::optional<std::string>& partition, std::optional<size_t> side);
  // Destroys a side's cursors. Nothing else may be called after it.
  void remove(std::optional<size_t> side);
  [[nodiscard]] bool has_both_sides() const { return has_side_[0] && has_side_[1]; }

  // Cursors ring this when they have something new.
  [[nodiscard]] Doorbell& news() { return news_; }

  // Delivers a bounded number of events, waiting at most `limit` if there are none. Returns false
  // once every cursor has ended.
  bool pump(InputListener& listener, Duration limit);

  // Returns false if reading could not resume from here.
  bool save_positions();
  [[nodiscard]] int64_t bytes_read() const;

 private:
  using Turn = std::pair<Time, size_t>;  // The time of a cursor's next event, and its index.

  enum class Hold { none, waiting, working };

  [[nodiscard]] Turn turn_of(size_t cursor, size_t row) const;
  Hold refill(InputListener& listener);
  void make_ready(size_t cursor);
  void announce_next_turns();
  size_t deliver_next(InputListener& listener);
  void report_silence(InputListener& listener, Duration length);

  Doorbell news_;
  bool passes_starved_;
  size_t events_per_pump_;
  std::vector<std::unique_ptr<Cursor>> cursors_;  // Null where one has left.
  std::set<size_t> free_places_;
  std::array<bool, 2> has_side_{};
  std::map<std::string, size_t> open_cursors_;  // Of each partition.
  std::vector<std::string> newly_known_;
  std::vector<std::string> newly_gone_;
  std::vector<bool> has_ended_;
  std::vector<bool> expects_turn_;  // Whether `expect_turn` has been called.
  size_t ended_ = 0;                // With those that have left.
  // Each cursor that has not ended is in one of these.
  std::vector<Turn> ready_;  // A heap, with the earliest first.
  std::deque<size_t> empty_;
  std::vector<size_t> starved_;
};

}  // namespace wmark
