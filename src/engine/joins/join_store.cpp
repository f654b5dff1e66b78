#include "engine/joins/join_store.hpp"

#include <algorithm>
#include <cstring>

namespace wmark {

JoinStore::Stretch& JoinStore::remember_stretch(Time time) {
  const Time start = floor_to(time, stretch_);
  const Time table_start = floor_to(start, table_length_);
  const TableId table{TableId::Kind::join_events, table_start + table_length_, side_};
  return recent_[oldest_++ % recent_.size()] = {{start, start + stretch_},
                                                SealedTables::Bookmark(table),
                                                (start - table_start) / stretch_};
}

Key JoinStore::prefixed(const Key& key, int64_t index) {
  key_text_.clear();
  SerialWriter(key_text_).integer(index);
  return Key(key_text_ += key.text());
}

size_t JoinStore::add(const Key& key, const JoinEvent& event) {
  constexpr size_t kMostBeforeText =
      4 * SerialCursor::kMostIntegerBytes + SerialCursor::kMostDecimalBytes;
  size_t place = 0;
  Stretch& stretch = stretch_at(event.time);
  tables_.change_text(stretch.table, list_key(key, stretch), [&](TextCell list) {
    const std::string_view old = list.read();
    const std::array<Time, 2> bounds{
        old.empty() ? event.time : std::min(event.time, bound(old, kEarliest)),
        old.empty() ? event.time : std::max(event.time, bound(old, kLatest))};
    place = std::max(old.size(), kFirstPlace);
    char* const bytes = list.resize(place + kMostBeforeText + event.carried.size());
    std::memcpy(bytes, bounds.data(), kFirstPlace);
    SerialCursor out{bytes + place};
    out.integer(static_cast<int64_t>(event.state));  // One byte, which can be overwritten.
    out.integer(event.time - stretch.span.start);
    out.integer(event.number * 2 + (event.is_late ? 1 : 0));
    out.decimal(event.amount);
    out.text(event.carried);
    list.cut(static_cast<size_t>(out.end - bytes));
  });
  return place;
}

JoinEvent JoinStore::read(SerialReader& in, std::string_view list, Time stretch) {
  JoinEvent event{.place = list.size() - in.bytes_left()};
  event.state = static_cast<JoinEvent::State>(in.integer());
  event.time = stretch + in.integer();
  const int64_t number = in.integer();
  event.number = number / 2;
  event.is_late = number % 2 != 0;
  event.amount = in.decimal();
  event.carried = in.text();
  return event;
}

JoinEvent JoinStore::at(const Key& key, Time time, size_t place) {
  Stretch& stretch = stretch_at(time);
  const std::string_view list = tables_.read_text(stretch.table, list_key(key, stretch));
  SerialReader in(list.substr(place));
  return read(in, list, stretch.span.start);
}

void JoinStore::set_state(const Key& key, const JoinEvent& event) {
  Stretch& stretch = stretch_at(event.time);
  tables_.change_text(stretch.table, list_key(key, stretch), [&](TextCell list) {
    SerialCursor{list.resize(list.read().size()) + event.place}.integer(
        static_cast<int64_t>(event.state));
  });
}

}  // namespace wmark
