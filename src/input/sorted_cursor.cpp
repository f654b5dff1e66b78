#include "input/sorted_cursor.hpp"

#include <algorithm>
#include <tuple>

namespace wmark {
namespace {

template <typename T>
std::vector<T> rows_of(const std::vector<T>& column, const Events& events) {
  return {column.data() + events.begin, column.data() + events.end};
}

}  // namespace

Cursor::State SortedCursor::refill(InputListener& listener) {
  if (!is_sorted_) {
    const State state = unsorted_->refill(listener);
    if (state == State::ready) keep(unsorted_->unread);
    unsorted_->unread.begin = unsorted_->unread.end;
    if (state == State::starved || state == State::pending) return State::pending;
    if (state != State::ended) return State::working;
    std::ranges::sort(order_, {}, [](const Entry& entry) {
      return std::tie(entry.ordinal, entry.batch, entry.row);
    });
    is_sorted_ = true;
  }
  if (next_ == order_.size()) return State::ended;
  const Entry& first = order_[next_++];
  unread = {&batches_[first.batch], first.row, first.row + size_t{1}};
  for (; next_ < order_.size(); ++next_, ++unread.end) {
    if (order_[next_].batch != first.batch || order_[next_].row != unread.end) break;
  }
  return State::ready;
}

void SortedCursor::keep(const Events& events) {
  const Batch& from = *events.batch;
  for (uint32_t row = 0; row < events.size(); ++row) {
    order_.push_back(
        {from.numbers.back()[events.begin + row], static_cast<uint32_t>(batches_.size()), row});
  }
  Batch& kept = batches_.emplace_back();
  kept.event_time = rows_of(from.event_time, events);
  kept.ingest_time = rows_of(from.ingest_time, events);
  for (size_t column = 0; column + 1 < from.numbers.size(); ++column) {
    kept.numbers.push_back(rows_of(from.numbers[column], events));
  }
  for (const auto& column : from.keys) {
    for (Key& key : kept.keys.emplace_back(rows_of(column, events))) key = key.kept_in(kept.arena);
  }
  if (!from.is_backfilled.empty()) kept.is_backfilled = rows_of(from.is_backfilled, events);
  kept.source = kept.arena.keep(from.source);
  kept.first_line = from.first_line;
  kept.records = rows_of(from.records, events);
  if (!keeps_text_) return;
  const uint32_t begin = kept.records.front().begin;
  kept.elements = from.elements;
  kept.has_decimal_commas = from.has_decimal_commas;
  kept.header = kept.arena.keep(from.header);
  kept.text = kept.arena.keep(from.text.substr(begin, kept.records.back().end - begin));
  for (Record& record : kept.records)
    record = {record.begin - begin, record.end - begin, record.line, record.element};
}

}  // namespace wmark
