#pragma once

#include <array>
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
    for (Time next = from; next <= to;) {
      Stretch& stretch = stretch_at(next);
      const Time start = stretch.span.start;
      next = stretch.span.end;
      const std::string_view list = tables_.read_text(stretch.table, list_key(key, stretch));
      // The bounds save scanning a hot key's list repeatedly when nothing in it can match.
      if (list.empty() || bound(list, kLatest) < from || bound(list, kEarliest) > to) continue;
      for (SerialReader in(list.substr(kFirstPlace)); !in.done();) {
        JoinEvent event = read(in, list, start);
        if (event.time < from || event.time > to) continue;
        const JoinEvent::State before = event.state;
        visit(event);
        if (event.state != before) set_state(key, event);
      }
    }
  }

  // Queues a prefetch of the lists that hold the key's events in [from, to].
  void ask(TextLoader& loader, const Key& key, Time from, Time to) {
    for (Time next = from; next <= to;) {
      Stretch& stretch = stretch_at(next);
      next = stretch.span.end;
      loader.ask(tables_.peek(stretch.table), list_key(key, stretch));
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

  struct Stretch {
    Window span;
    SealedTables::Bookmark table;
    int64_t index = 0;  // Among the stretches of its table.
  };

  // The stretch that contains `time`. Nearly all events need one of the last few. Valid until the
  // next call.
  [[nodiscard, gnu::always_inline]] Stretch& stretch_at(Time time) {
    for (Stretch& stretch : recent_) {
      if (stretch.span.holds(time)) return stretch;
    }
    return remember_stretch(time);
  }
  Stretch& remember_stretch(Time time);

  // The row key of a list. Short stretches share a table, and so prefix it. Valid until the next
  // call.
  [[nodiscard, gnu::always_inline]] Key list_key(const Key& key, const Stretch& stretch) {
    return table_length_ == stretch_ ? key : prefixed(key, stretch.index);
  }
  [[nodiscard]] Key prefixed(const Key& key, int64_t index);

  SealedTables& tables_;
  int64_t side_;
  Duration stretch_;
  Duration table_length_;
  std::array<Stretch, 6> recent_;
  size_t oldest_ = 0;
  std::string key_text_;
};

}  // namespace wmark
