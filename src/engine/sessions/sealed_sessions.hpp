#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/operator.hpp"
#include "engine/sessions/session.hpp"

namespace wmark {

// Finds published sessions by group and time, with nothing but look-ups by key.
//
// A session of level L is at least 2^L gaps long, and is filed by its start on a grid of that
// length. A group's sessions do not overlap, so no two share a cell, and those that touch a moment
// are in one of a few cells of each level.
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
  void look_ahead(std::span<const Key> groups, size_t at);  // For `add`. See KeyTable.
  void add(const Key& group, Session session, int64_t revision);

  // Of those that late events may still change.
  [[nodiscard]] std::vector<Found> touching(const Key& group, Window window);
  // The result replaces what was published.
  [[nodiscard]] Session take(const Key& group, const Found& found);

  void free_before(Time time);
  // Puts the sessions of `large_` in their tables, as saving needs.
  void write_out_large();
  [[nodiscard]] int64_t levels() const { return levels_; }  // How many have had a session.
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
  // Recently corrected sessions with distinct values, of which the tables have only the beginning.
  // Packing and unpacking one for every late event would be quadratic.
  std::map<TableAndGroup, Large> large_;
  Time next_freeing_ = kNoTime;
  std::string text_;
};

}  // namespace wmark
