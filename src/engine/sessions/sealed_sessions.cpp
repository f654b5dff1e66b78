#include "engine/sessions/sealed_sessions.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace wmark {
namespace {

constexpr size_t kFewestValuesOfLarge = 4;
constexpr size_t kMostLarge = 4096;
constexpr TableId kLastEnds{TableId::Kind::last_session_ends, 0};
constexpr Decimal kNoSessionYet = Decimal::from_units(kNoTime);

}  // namespace

Time SealedSessions::last_end(const Key& group) {
  const ConstCells cells = context_.sealed.read(kLastEnds, group, 1);
  return cells.empty() ? kNoTime : static_cast<Time>(cells[0].units());
}

void SealedSessions::look_ahead(std::span<const Key> groups, size_t at) {
  if (const StateTable* table = context_.sealed.peek(kLastEnds)) table->look_ahead(groups, at);
}

int64_t SealedSessions::level_of(Window window) const {
  return static_cast<int64_t>(
             std::bit_width(static_cast<uint64_t>((window.end - window.start) / gap_))) -
         1;
}

// The table's time is later than the end of any session in it, so that it can be freed by time.
TableId SealedSessions::table_for(Time start, int64_t level) const {
  const Duration length = gap_ << level;
  return {TableId::Kind::sealed_sessions, floor_to(start, length) + 3 * length, level};
}

void SealedSessions::add(const Key& group, Session session, int64_t revision) {
  const Window window = session.window;
  Decimal& last = context_.sealed.change(kLastEnds, group, {&kNoSessionYet, 1})[0];
  last = std::max(last, Decimal::from_units(window.end));
  if (window.end + 1 < context_.rules.first_correctable(context_.watermark)) return;

  const int64_t level = level_of(window);
  levels_ = std::max(levels_, level + 1);
  const TableId table = table_for(window.start, level);
  const bool is_large = revision > 0 && session.distinct_values() >= kFewestValuesOfLarge;
  write(table, group, revision, session, !is_large);
  if (!is_large) return;
  if (large_.size() == kMostLarge) write_out_large();
  large_.try_emplace({table, std::string(group.text())}, Large{revision, std::move(session)});
}

void SealedSessions::write(const TableId& table, const Key& group, int64_t revision,
                           const Session& session, bool is_whole) {
  text_.clear();
  SerialWriter out(text_);
  out.integer(revision);
  is_whole ? session.save(out) : session.save_window(out);
  context_.sealed.change_text(table, group, [&](TextCell cell) { cell.assign(text_); });
}

void SealedSessions::write_out_large() {
  for (const auto& [place, large] : std::exchange(large_, {})) {
    write(place.first, Key(place.second), large.revision, large.session, true);
  }
}

std::vector<SealedSessions::Found> SealedSessions::touching(const Key& group, Window window) {
  std::vector<Found> found;
  for (int64_t level = 0; level < levels_; ++level) {
    const Duration length = gap_ << level;
    for (Time start = floor_to(window.start, length) - 2 * length; start <= window.end;
         start += length) {
      const TableId table = table_for(start, level);
      SerialReader in(context_.sealed.read_text(table, group));
      if (in.done()) continue;
      in.integer();
      const Window sealed = Session::saved_window(in);
      if (sealed.start <= window.end && window.start <= sealed.end)
        found.push_back({table, sealed});
    }
  }
  return found;
}

Session SealedSessions::take(const Key& group, const Found& found) {
  context_.sealed.change_text(found.table, group, [&](TextCell cell) {
    text_ = cell.read();
    cell.assign("");
  });
  SerialReader in(text_);
  PublishedSession published{found.window, in.integer(),
                             std::vector<Decimal>(layout_.value_count())};
  auto large = large_.extract({found.table, std::string(group.text())});
  Session session = large ? std::move(large.mapped().session) : Session::restored(in, layout_);
  layout_.values_of(session.cells(), published.values);
  session.replace(std::move(published));
  return session;
}

void SealedSessions::free_before(Time time) {
  if (levels_ == 0 || time <= next_freeing_) return;
  context_.sealed.free_through(TableId::Kind::sealed_sessions, time - 1);
  std::erase_if(large_,
                [&](const auto& entry) { return std::get<TableId>(entry.first).time < time; });
  next_freeing_ = time + gap_;
}

}  // namespace wmark
