#include "engine/joins/join_store.hpp"

#include <algorithm>
#include <cstring>

namespace wmark {

std::pair<TableId, Key> JoinStore::list_in_shared_table(const Key& key, Time stretch) {
  const TableId table = table_for(stretch);
  key_text_.clear();
  SerialWriter(key_text_).integer((stretch - (table.time - table_length_)) / stretch_);
  return {table, Key(key_text_ += key.text())};
}

size_t JoinStore::add(const Key& key, const JoinEvent& event) {
  constexpr size_t kMostBeforeText =
      4 * SerialCursor::kMostIntegerBytes + SerialCursor::kMostDecimalBytes;
  size_t place = 0;
  const Time stretch = stretch_of(event.time);
  const auto [table, list_key] = list_of(key, stretch);
  tables_.change_text(table, list_key, [&](TextCell list) {
    const std::string_view old = list.read();
    const std::array<Time, 2> bounds{
        old.empty() ? event.time : std::min(event.time, bound(old, kEarliest)),
        old.empty() ? event.time : std::max(event.time, bound(old, kLatest))};
    place = std::max(old.size(), kFirstPlace);
    char* const bytes = list.resize(place + kMostBeforeText + event.carried.size());
    std::memcpy(bytes, bounds.data(), kFirstPlace);
    SerialCursor out{bytes + place};
    out.integer(static_cast<int64_t>(event.state));  // One byte, which can be overwritten.
    out.integer(event.time - stretch);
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
  const Time stretch = floor_to(time, stretch_);
  const auto [table, list_key] = list_of(key, stretch);
  const std::string_view list = tables_.read_text(table, list_key);
  SerialReader in(list.substr(place));
  return read(in, list, stretch);
}

void JoinStore::set_state(const Key& key, const JoinEvent& event) {
  const auto [table, list_key] = list_of(key, floor_to(event.time, stretch_));
  tables_.change_text(table, list_key, [&](TextCell list) {
    SerialCursor{list.resize(list.read().size()) + event.place}.integer(
        static_cast<int64_t>(event.state));
  });
}

}  // namespace wmark
