#pragma once

#include <string>

#include "core/serial.hpp"
#include "engine/state/sealed_tables.hpp"
#include "engine/state/text_loader.hpp"
#include "engine/watermark.hpp"

namespace wmark {

// An event of a join. `carried` is the text of a Key, and is not owned.
struct JoinEvent {
  enum class State : char { unmatched, matched, published_alone };

  Time time = 0;
  Decimal amount;
  std::string_view carried;
  int64_t number = 0;  // Counted within its side.
  bool is_late = false;
  State state = State::unmatched;
  size_t place = 0;  // Byte offset in its list.
};

// One join side's events, in a list per key and stretch (a time bucket). A stretch is as long as
// the join's range, so an event's matches are in at most two lists. The lists are in sealed tables,
// so old ones can be evicted to disk.
class JoinStore {
 public:
  JoinStore(SealedTables& tables, size_t side, Duration range_length)
      : tables_(tables),
        side_(static_cast<int64_t>(side)),
        stretch_(range_length + 1),
        table_length_(stretch_ * (kMinute / stretch_ + 1)) {}

  // Returns the event's `place`.
  size_t add(const Key& key, const JoinEvent& event);

  // Calls `visit(event)` for the key's events in [from, to]. `visit` may change `event.state`.
  template <typename Visit>
  void for_each_between(const Key& key, Time from, Time to, Visit visit) {
    for (Time stretch = stretch_of(from); stretch <= to; stretch += stretch_) {
      const auto [table, list_key] = list_of(key, stretch);
      const std::string_view list = tables_.read_text(table, list_key);
      // The bounds save scanning a hot key's list repeatedly when nothing in it can match.
      if (list.empty() || bound(list, kLatest) < from || bound(list, kEarliest) > to) continue;
      for (SerialReader in(list.substr(kFirstPlace)); !in.done();) {
        JoinEvent event = read(in, list, stretch);
        if (event.time < from || event.time > to) continue;
        const JoinEvent::State before = event.state;
        visit(event);
        if (event.state != before) set_state(key, event);
      }
    }
  }

  // Queues a prefetch of the lists that hold the key's events in [from, to].
  void ask(TextLoader& loader, const Key& key, Time from, Time to) {
    for (Time stretch = stretch_of(from); stretch <= to; stretch += stretch_) {
      const auto [table, list_key] = list_of(key, stretch);
      loader.ask(tables_.peek(table), list_key);
    }
  }

  [[nodiscard]] JoinEvent at(const Key& key, Time time, size_t place);
  // Updates in place, so views into the list stay valid.
  void set_state(const Key& key, const JoinEvent& event);

  [[nodiscard]] Duration table_length() const { return table_length_; }

 private:
  // A list begins with its earliest and its latest time, eight bytes each.
  static constexpr size_t kEarliest = 0;
  static constexpr size_t kLatest = 8;
  static constexpr size_t kFirstPlace = 16;

  static Time bound(std::string_view list, size_t which) {
    return static_cast<Time>(load_word(&list[which]));
  }
  static JoinEvent read(SerialReader& in, std::string_view list, Time stretch);

  // The start of the stretch that contains `time`. Caches the last result, which usually repeats.
  [[nodiscard]] Time stretch_of(Time time) {
    if (!recent_.holds(time)) [[unlikely]] {
      const Time start = floor_to(time, stretch_);
      recent_ = {start, start + stretch_};
    }
    return recent_.start;
  }

  [[nodiscard]] TableId table_for(Time time) const {
    return {TableId::Kind::join_events, floor_to(time, table_length_) + table_length_, side_};
  }
  // The table and row key of the list for `key` and `stretch`. Valid until the next call.
  std::pair<TableId, Key> list_of(const Key& key, Time stretch) {
    if (table_length_ != stretch_) return list_in_shared_table(key, stretch);
    return {{TableId::Kind::join_events, stretch + stretch_, side_}, key};
  }
  std::pair<TableId, Key> list_in_shared_table(const Key& key, Time stretch);

  SealedTables& tables_;
  int64_t side_;
  Duration stretch_;
  Duration table_length_;
  Window recent_;
  std::string key_text_;
};

}  // namespace wmark
