#include "engine/joins/join_store.hpp"

#include <algorithm>
#include <cstring>

namespace wmark {

Key JoinStore::list_key(const Key& key, Time time) {
  if (table_length_ == stretch_) return key;
  key_text_.clear();
  SerialWriter(key_text_).integer((time - floor_to(time, table_length_)) / stretch_);
  return Key(key_text_ += key.text());
}

size_t JoinStore::add(const Key& key, const JoinEvent& event) {
  size_t place = 0;
  tables_.change_text(table_for(event.time), list_key(key, event.time), [&](std::string& list) {
    const bool is_first = list.empty();
    const std::array<Time, 2> bounds{
        is_first ? event.time : std::min(event.time, bound(list, kEarliest)),
        is_first ? event.time : std::max(event.time, bound(list, kLatest))};
    if (is_first) list.reserve(kFirstPlace + 24 + event.carried.size());
    place = std::max(list.size(), kFirstPlace);
    list.resize(place);
    std::memcpy(list.data(), bounds.data(), kFirstPlace);
    SerialWriter out(list);
    out.integer(static_cast<int64_t>(event.state));  // One byte, which can be overwritten.
    out.integer(event.time - floor_to(event.time, stretch_));
    out.integer(event.number * 2 + (event.is_late ? 1 : 0));
    out.decimal(event.amount);
    out.text(event.carried);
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
  const std::string_view list = tables_.read_text(table_for(time), list_key(key, time));
  SerialReader in(list.substr(place));
  return read(in, list, floor_to(time, stretch_));
}

void JoinStore::set_state(const Key& key, const JoinEvent& event) {
  std::string byte;
  SerialWriter(byte).integer(static_cast<int64_t>(event.state));
  tables_.change_text(table_for(event.time), list_key(key, event.time),
                      [&](std::string& list) { list[event.place] = byte[0]; });
}

}  // namespace wmark
