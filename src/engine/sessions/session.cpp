#include "engine/sessions/session.hpp"

#include <algorithm>

namespace wmark {
namespace {

template <typename Container>
void keep_the_larger(Container& kept, Container& other) {
  if (kept.size() < other.size()) kept.swap(other);
}

}  // namespace

Session::Session(Window span, const CellLayout& layout)
    : window(span),
      cells_(layout.empty().begin(), layout.empty().end()),
      distinct_values_(layout.distincts().size()) {}

void Session::add(const Batch& batch, size_t row, const CellLayout& layout) {
  layout.add(cells_, batch, row);
  for (size_t distinct = 0; distinct < distinct_values_.size(); ++distinct) {
    const Key& member = batch.keys[layout.distincts()[distinct].column][row];
    // The value is the last part of the key, after the group.
    const std::string_view text = member.text();
    if (!member.ends_in_null())
      distinct_values_[distinct].emplace(text.substr(text.rfind(Key::kSeparator) + 1));
  }
  count_distinct(layout);
}

void Session::absorb(Session other, const CellLayout& layout) {
  window = window.joined(other.window);
  is_late |= other.is_late;
  layout.merge(cells_, other.cells_);
  keep_the_larger(replaces, other.replaces);
  std::ranges::move(other.replaces, std::back_inserter(replaces));
  for (size_t distinct = 0; distinct < distinct_values_.size(); ++distinct) {
    keep_the_larger(distinct_values_[distinct], other.distinct_values_[distinct]);
    distinct_values_[distinct].merge(other.distinct_values_[distinct]);
  }
  count_distinct(layout);
}

void Session::count_distinct(const CellLayout& layout) {
  for (size_t distinct = 0; distinct < distinct_values_.size(); ++distinct) {
    cells_[layout.distincts()[distinct].cell] =
        Decimal::whole(std::ssize(distinct_values_[distinct]));
  }
}

size_t Session::distinct_values() const {
  size_t count = 0;
  for (const auto& values : distinct_values_) count += values.size();
  return count;
}

void Session::save_window(SerialWriter& out) const {
  out.integer(window.start);
  out.integer(window.end - window.start);
}

void Session::save(SerialWriter& out) const {
  save_window(out);
  for (const int64_t part : {int64_t{is_late}, std::ssize(replaces)}) out.integer(part);
  for (const PublishedSession& old : replaces) {
    for (const int64_t part : {old.window.start, old.window.end, old.revision}) out.integer(part);
    for (const Decimal value : old.values) out.decimal(value);
  }
  for (const Decimal cell : cells_) out.decimal(cell);
  for (const auto& values : distinct_values_) {
    for (const std::string& value : values) out.text(value);
  }
}

Window Session::saved_window(SerialReader& in) {
  const Time start = in.integer();
  return {start, start + in.integer()};
}

Session Session::restored(SerialReader& in, const CellLayout& layout) {
  Session session(saved_window(in), layout);
  session.is_late = in.integer() != 0;
  for (int64_t left = in.integer(); left > 0; --left) {
    PublishedSession old{
        {in.integer(), in.integer()}, in.integer(), std::vector<Decimal>(layout.value_count())};
    for (Decimal& value : old.values) value = in.decimal();
    session.replaces.push_back(std::move(old));
  }
  for (Decimal& cell : session.cells_) cell = in.decimal();
  for (size_t distinct = 0; distinct < session.distinct_values_.size(); ++distinct) {
    for (int64_t left = session.cells_[layout.distincts()[distinct].cell].whole_part(); left > 0;
         --left) {
      session.distinct_values_[distinct].emplace(in.text());
    }
  }
  return session;
}

}  // namespace wmark
