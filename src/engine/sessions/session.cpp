#include "engine/sessions/session.hpp"

#include <algorithm>
#include <utility>

namespace wmark {
namespace {

template <typename Container>
void keep_the_larger(Container& kept, Container& other) {
  if (kept.size() < other.size()) kept.swap(other);
}

}  // namespace

Session::Session(Window span, const CellLayout& layout)
    : window(span), cells_(layout.empty().begin(), layout.empty().end()) {
  if (!layout.distincts().empty()) rest().values.resize(layout.distincts().size());
}

Session::Rest& Session::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

void Session::add_distinct(const Batch& batch, size_t row, const CellLayout& layout) {
  for (size_t distinct = 0; distinct < layout.distincts().size(); ++distinct) {
    const Key& member = batch.keys[layout.distincts()[distinct].column][row];
    // The value is the last part of the key, after the group.
    const std::string_view text = member.text();
    if (!member.ends_in_null())
      rest_->values[distinct].emplace(text.substr(text.rfind(Key::kSeparator) + 1));
  }
  count_distinct(layout);
}

void Session::absorb(Session other, const CellLayout& layout) {
  window = window.joined(other.window);
  is_late |= other.is_late;
  layout.merge(cells_, other.cells_);
  if (!other.rest_) return;
  Rest& theirs = *other.rest_;
  keep_the_larger(rest().replaced, theirs.replaced);
  std::ranges::move(theirs.replaced, std::back_inserter(rest_->replaced));
  for (size_t distinct = 0; distinct < layout.distincts().size(); ++distinct) {
    keep_the_larger(rest_->values[distinct], theirs.values[distinct]);
    rest_->values[distinct].merge(theirs.values[distinct]);
  }
  count_distinct(layout);
}

void Session::count_distinct(const CellLayout& layout) {
  for (size_t distinct = 0; distinct < layout.distincts().size(); ++distinct) {
    cells_[layout.distincts()[distinct].cell] = Decimal::whole(std::ssize(rest_->values[distinct]));
  }
}

size_t Session::distinct_values() const {
  size_t count = 0;
  if (!rest_) return count;
  for (const auto& values : rest_->values) count += values.size();
  return count;
}

std::vector<PublishedSession> Session::take_replaced() {
  if (!rest_) return {};
  std::ranges::sort(rest_->replaced, {},
                    [](const PublishedSession& old) { return old.window.end; });
  return std::exchange(rest_->replaced, {});
}

void Session::save_window(SerialWriter& out) const {
  out.integer(window.start);
  out.integer(window.end - window.start);
}

void Session::save(SerialWriter& out) const {
  save_window(out);
  const Rest none;
  const Rest& rest = rest_ ? *rest_ : none;
  for (const int64_t part : {int64_t{is_late}, std::ssize(rest.replaced)}) out.integer(part);
  for (const PublishedSession& old : rest.replaced) {
    for (const int64_t part : {old.window.start, old.window.end, old.revision}) out.integer(part);
    for (const Decimal value : old.values) out.decimal(value);
  }
  for (const Decimal cell : cells_) out.decimal(cell);
  for (const auto& values : rest.values) {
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
    session.rest().replaced.push_back(std::move(old));
  }
  for (Decimal& cell : session.cells_) cell = in.decimal();
  for (size_t distinct = 0; distinct < layout.distincts().size(); ++distinct) {
    for (int64_t left = session.cells_[layout.distincts()[distinct].cell].whole_part(); left > 0;
         --left) {
      session.rest_->values[distinct].emplace(in.text());
    }
  }
  return session;
}

}  // namespace wmark
