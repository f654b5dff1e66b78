#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/operator.hpp"
#include "engine/sessions/session.hpp"

namespace wmark {

// Finds published sessions by group and time, using only point look-ups.
//
// A session of level L is at least 2^L gaps long, and is stored by its start on a grid of that
// step. A group's sessions do not overlap, so each grid slot has at most one, and a search for a
// given time checks only a few slots per level.
class SealedSessions {
 public:
  struct Found {
    TableId table;
    Window window;
  };

  SealedSessions(OperatorContext& context, const CellLayout& layout, Duration gap)
      : context_(context), layout_(layout), gap_(gap) {}

  // The end of the group's last published session, or kNoTime. It is kept under every policy.
  [[nodiscard]] Time last_end(const Key& group);
  void look_ahead(std::span<const Key> groups, size_t at);  // Prefetches for `add`.
  void add(const Key& group, Session session, int64_t revision);

  // The group's sessions that touch `window`, among those that late events may still correct.
  [[nodiscard]] std::vector<Found> touching(const Key& group, Window window);
  // Removes a session. When published again, the result replaces the earlier row.
  [[nodiscard]] Session take(const Key& group, const Found& found);

  void free_before(Time time);
  // Flushes `large_` to the sealed tables. Call before saving.
  void write_out_large();
  [[nodiscard]] int64_t levels() const { return levels_; }  // The highest level used, plus one.
  void restore_levels(int64_t levels) { levels_ = levels; }

 private:
  struct Large {
    int64_t revision;
    Session session;
  };
  using TableAndGroup = std::pair<TableId, std::string>;

  [[nodiscard]] TableId table_for(Time start, int64_t level) const;
  [[nodiscard]] int64_t level_of(Window window) const;

  void write(const TableId& table, const Key& group, int64_t revision, const Session& session,
             bool is_whole);

  OperatorContext& context_;
  const CellLayout& layout_;
  Duration gap_;
  int64_t levels_ = 0;
  // A write-back cache of recently corrected sessions with many distinct values; the tables hold
  // only their revision and window. Serializing such a session for every late event would be
  // quadratic.
  std::map<TableAndGroup, Large> large_;
  Time next_freeing_ = kNoTime;
  std::string text_;
};

}  // namespace wmark
