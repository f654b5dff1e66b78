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
  record_.resize(kFirstPlace);
  SerialWriter out(record_);
  out.integer(static_cast<int64_t>(event.state));  // One byte, which can be overwritten.
  out.integer(event.time - floor_to(event.time, stretch_));
  out.integer(event.number * 2 + (event.is_late ? 1 : 0));
  out.decimal(event.amount);
  out.text(event.carried);

  size_t place = kFirstPlace;
  tables_.change_text(table_for(event.time), list_key(key, event.time), [&](TextCell list) {
    const std::string_view old = list.read();
    const std::array<Time, 2> bounds{
        old.empty() ? event.time : std::min(event.time, bound(old, kEarliest)),
        old.empty() ? event.time : std::max(event.time, bound(old, kLatest))};
    std::memcpy(record_.data(), bounds.data(), kFirstPlace);
    if (old.empty()) {
      list.assign(record_);
      return;
    }
    place = old.size();
    list.write_at(0, std::string_view(record_).substr(0, kFirstPlace));
    list.write_at(place, std::string_view(record_).substr(kFirstPlace));
  });
  return place;
}

void JoinStore::look_ahead(std::span<const Key> keys, size_t at, Time from, Time to) {
  constexpr size_t kLookAhead = 8;
  if (table_length_ != stretch_ || at + kLookAhead >= keys.size()) return;
  for (TableId id = table_for(from); id.time - stretch_ <= to; id.time += stretch_) {
    if (const StateTable* table = tables_.peek(id)) table->keys()->prefetch(keys[at + kLookAhead]);
  }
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
                      [&](TextCell list) { list.write_at(event.place, byte); });
}

}  // namespace wmark
