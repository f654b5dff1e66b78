#include "engine/joins/join_operator.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "engine/deduplicator.hpp"
#include "engine/joins/join_key.hpp"

namespace wmark {
namespace {

// An empty value counts as null.
bool has_null(std::string_view key) { return key.empty() || has_null_part(key); }

}  // namespace

JoinOperator::JoinOperator(OperatorContext& context, const JobShape& shape)
    : context_(context),
      join_(*shape.join),
      layout_(shape),
      missed_(context, layout_),
      stores_{JoinStore(context.sealed, 0, join_.most - join_.least),
              JoinStore(context.sealed, 1, join_.most - join_.least)} {}

void JoinOperator::Seen::offer(size_t side, std::string_view key, int64_t number) {
  std::optional<Sample>& held = samples[side];
  if (!held || std::pair(has_null(key), number) < std::pair(has_null(held->key), held->number))
    held = {std::string(key), number};
}

JoinOperator::Seen JoinOperator::seen_by(All all) {
  Seen whole;
  for (const Operator* shard : all) {
    const Seen& own = dynamic_cast<const JoinOperator&>(*shard).seen_;
    whole.has_matched |= own.has_matched;
    for (size_t side = 0; side < own.samples.size(); ++side) {
      whole.last_numbers[side] = std::max(whole.last_numbers[side], own.last_numbers[side]);
      if (const auto& sample = own.samples[side]) whole.offer(side, sample->key, sample->number);
    }
  }
  return whole;
}

// Calls `visit(key, event)` for the other side's events, each with the key that it is stored under.
template <typename Visit>
void JoinOperator::for_each_match(const Key& given, const Key& key, Time time, Visit visit) {
  const auto search = [&, reach = reach_of(time)](const Key& stored) {
    stores_[1 - context_.side].for_each_between(stored, reach.first, reach.second,
                                                [&](JoinEvent& other) { visit(stored, other); });
  };
  search(key);
  if (!has_unnormalized_keys_) return;
  if (given != key) search(given);
  const std::string as_float = std::string(key.text()) + ".0";
  if (std::string room; as_float != given.text() && normal_join_key(Key(as_float), room) == key)
    search(Key(as_float));
}

void JoinOperator::add(const SequencedEvents& input) {
  for (size_t offset = 0; offset < input.events.size(); ++offset) {
    context_.judge(input, offset, [&](const Batch& batch, size_t row) {
      return add_one(batch, row, input.number_of(offset));
    });
  }
}

Verdict JoinOperator::add_one(const Batch& batch, size_t row, int64_t number) {
  using State = JoinEvent::State;
  const size_t side = context_.side;
  if (row % KeyTable::kAhead == 0) look_ahead(batch, row);
  const Key& given = batch.keys[0][row];
  const Key key = normal_join_key(given, key_text_);
  if (!seen_.has_matched) seen_.offer(side, key.text(), number);
  seen_.last_numbers[side] = number;
  JoinEvent event{batch.event_time[row], batch.numbers[0][row], batch.keys[1][row].text(), number};
  event.is_late = context_.watermark.has_sealed(event.time + 1);
  if (event.is_late && !context_.rules.corrects(event.time + 1, context_.watermark))
    return refuse(key, event);

  if (side == 1) {
    // As in SQL, a null equals nothing.
    if (join_.on.size() > 1 ? has_null(key.text()) : is_null_id(key))
      return {.is_late = event.is_late};
    for_each_match(given, key, event.time,
                   [&](const Key& stored, JoinEvent& left) { match(stored, left, event); });
    stores_[1].add(key, event);
    return {.is_late = event.is_late};
  }
  for_each_match(given, key, event.time,
                 [&](const Key&, const JoinEvent& right) { match(key, event, right); });
  bool is_alone = join_.is_outer && event.state == State::unmatched;
  // Its match may have come before the job began.
  if (is_alone && event.time + join_.least < context_.begins_at) {
    is_alone = false;
    context_.withhold({1, event.amount.or_zero()});
  }
  if (is_alone && context_.watermark.has_sealed(deadline_of(event.time))) {
    publish(event.is_late ? RowKind::correction : RowKind::seal, key, event, nullptr);
    event.state = State::published_alone;
  }
  event.place = stores_[0].add(key, event);
  if (is_alone && event.state == State::unmatched) await_match(key, event);
  return {.is_late = event.is_late};
}

void JoinOperator::look_ahead(const Batch& batch, size_t row) {
  for (const size_t end = std::min(row + KeyTable::kAhead, batch.size()); row < end; ++row) {
    const Time time = batch.event_time[row];
    const auto [from, to] = reach_of(time);
    stores_[context_.side].ask(loader_, batch.keys[0][row], time, time);
    stores_[1 - context_.side].ask(loader_, batch.keys[0][row], from, to);
  }
  loader_.load();
}

Verdict JoinOperator::refuse(const Key& key, const JoinEvent& event) {
  if (context_.records_missed) {
    const bool is_left = context_.side == 0;
    const Key group(group_of(key, is_left ? &event : nullptr, is_left ? nullptr : &event));
    const Cells cells = missed_.cells_for(minute_of(event.time), group);
    cells[CellLayout::kEvents] = Decimal::whole(1);
    cells[is_left ? CellLayout::kAmount : size_t{JoinShape::right_amount}] = event.amount.or_zero();
    has_missed_ = true;
  }
  return {.is_late = true,
          .is_dropped = true,
          .is_set_aside = context_.rules.policy_of(event.time + 1) == Policy::side};
}

void JoinOperator::match(const Key& key, JoinEvent& left, const JoinEvent& right) {
  seen_.has_matched = true;
  if (left.state == JoinEvent::State::published_alone)
    publish(RowKind::withdraw, key, left, nullptr);
  publish(left.is_late || right.is_late ? RowKind::correction : RowKind::seal, key, left, &right);
  if (join_.is_outer) left.state = JoinEvent::State::matched;
}

// The table's time is the left event's, and the key its place followed by the join key.
void JoinOperator::await_match(const Key& key, const JoinEvent& left) {
  std::string text;
  SerialWriter(text).integer(static_cast<int64_t>(left.place));
  context_.open.get({TableId::Kind::awaiting_match, left.time}, 1)
      .find_or_add(Key(text += key.text()), std::array{Decimal()});
  next_deadline_ = std::min(next_deadline_, deadline_of(left.time));
}

JoinOperator::Awaited JoinOperator::awaited_in(std::string_view table_key) {
  SerialReader in(table_key);
  const auto place = static_cast<size_t>(in.integer());
  return {place, table_key.substr(table_key.size() - in.bytes_left())};
}

void JoinOperator::seal(bool /*with_corrections*/) {
  for (; context_.watermark.has_sealed(next_deadline_); find_next_deadline())
    publish_unmatched(context_.open.first(TableId::Kind::awaiting_match).id);
  if (!context_.watermark.has_sealed(next_freeing_)) return;
  next_freeing_ = context_.watermark.time + stores_[0].table_length();
  // No event before this time will be taken any more, so nothing out of its reach is needed.
  const Time first_taken = first_changeable(context_.rules, context_.watermark);
  const Duration reach = std::max({join_.most, -join_.least, Duration{0}});
  if (first_taken > -kTimeLimit)
    context_.sealed.free_through(TableId::Kind::join_events, first_taken - reach);
}

void JoinOperator::publish_unmatched(const TableId& due) {
  const StateTable awaiting = context_.open.take(due);
  // A restored table has its rows shard by shard, so the events' numbers give their order.
  std::vector<std::pair<int64_t, Awaited>> unmatched;
  for (StateTable::Index row = 0; row < awaiting.size(); ++row) {
    const Awaited awaited = awaited_in(awaiting.key(row).text());
    const JoinEvent left = stores_[0].at(Key(awaited.key), due.time, awaited.place);
    if (left.state == JoinEvent::State::unmatched) unmatched.emplace_back(left.number, awaited);
  }
  std::ranges::sort(unmatched, {}, &std::pair<int64_t, Awaited>::first);
  for (const auto& [number, awaited] : unmatched) {
    const Key key(awaited.key);
    JoinEvent left = stores_[0].at(key, due.time, awaited.place);
    context_.order = {0, due.time, number};
    publish(left.is_late ? RowKind::correction : RowKind::seal, key, left, nullptr);
    left.state = JoinEvent::State::published_alone;
    stores_[0].set_state(key, left);
  }
}

void JoinOperator::find_next_deadline() {
  const auto due = context_.open.first(TableId::Kind::awaiting_match);
  next_deadline_ = due ? deadline_of(due.id.time) : kNever;
}

std::string_view JoinOperator::group_of(const Key& key, const JoinEvent* left,
                                        const JoinEvent* right) {
  constexpr size_t kRoomForNumbers = 64;
  const std::array events{left, right};
  size_t room = key.text().size() + kRoomForNumbers;
  for (size_t side = 0; side < events.size(); ++side)
    room += events[side] != nullptr ? events[side]->carried.size() : 2 * join_.carried[side].size();
  if (group_.size() < room) group_.resize(room);

  char* end = group_.data();
  const auto put_field = [&](std::string_view text) {
    end += text.copy(end, text.size());
    *end++ = Key::kSeparator;
  };
  put_field(key.text());
  for (size_t side = 0; side < events.size(); ++side) {
    if (events[side] != nullptr) {
      put_field(events[side]->carried);
    } else {
      for (size_t field = 0; field <= join_.carried[side].size(); ++field) put_field(Key::kNull);
    }
  }
  if (left != nullptr) end = write_digits(end, static_cast<uint64_t>(left->number));
  *end++ = ':';
  if (right != nullptr) end = write_digits(end, static_cast<uint64_t>(right->number));
  return {group_.data(), end};
}

void JoinOperator::publish(RowKind kind, const Key& key, const JoinEvent& left,
                           const JoinEvent* right) {
  using Values = std::array<Decimal, JoinShape::value_count>;
  const Values whole{Decimal::whole(1), left.amount.or_zero(),
                     right != nullptr ? right->amount.or_zero() : Decimal(), in_seconds(left.time),
                     in_seconds(right != nullptr ? right->time : kNoTime)};

  Row row{.kind = kind,
          .window = minute_of(left.time),
          .group = group_of(key, &left, right),
          .values = whole};
  if (kind == RowKind::seal) {
    context_.publish(row);
    return;
  }
  // A withdrawn row keeps its time, by which its reader finds it.
  const Values nothing{Decimal(), Decimal(), Decimal(), whole[JoinShape::left_time],
                       Decimal::null()};
  const bool withdraws = kind == RowKind::withdraw;
  Values delta;
  layout_.delta_of(withdraws ? whole : nothing, withdraws ? nothing : whole, delta);
  row.revision = withdraws && left.is_late ? 2 : 1;
  row.cause = Cause::late;
  row.delta = delta;
  if (withdraws) row.values = nothing;
  context_.publish(row);
}

void JoinOperator::publish_corrections() {
  if (std::exchange(has_missed_, false)) missed_.publish(0);
}

Time JoinOperator::last_seal(Time newest) {
  Time last = kNoTime;
  auto due = context_.open.first(TableId::Kind::awaiting_match);
  for (; due && due.id.time <= newest; due = context_.open.after(due.id))
    last = deadline_of(due.id.time);
  return last;
}

int64_t JoinOperator::open_windows(All all) {
  std::set<Time> minutes;
  for (Operator* shard : all) {
    OpenTables& open = dynamic_cast<JoinOperator&>(*shard).context_.open;
    auto due = open.first(TableId::Kind::awaiting_match);
    for (; due; due = open.first_from({due.id.kind, minute_of(due.id.time).end}))
      minutes.insert(minute_of(due.id.time).start);
  }
  return std::ssize(minutes);
}

void JoinOperator::save(All all, SerialWriter& header) {
  for (const int64_t number : seen_by(all).last_numbers) header.integer(number);
}

void JoinOperator::restore(SerialReader& header) {
  for (int64_t& number : seen_.last_numbers) number = header.integer();
  has_missed_ = missed_.has_unpublished();
  find_next_deadline();
  has_unnormalized_keys_ = seen_.has_matched = true;  // Unless the additions say otherwise.
}

void JoinOperator::save_additions(All all, SerialWriter& header) {
  const Seen seen = seen_by(all);
  for (const bool flag : {has_unnormalized_keys_, seen.has_matched}) header.integer(flag ? 1 : 0);
  for (const auto& sample : seen.samples) {
    header.integer(sample ? 1 : 0);
    if (sample) header.text(sample->key);
  }
}

void JoinOperator::restore_additions(SerialReader& header) {
  for (bool* flag : {&has_unnormalized_keys_, &seen_.has_matched}) *flag = header.integer() != 0;
  for (auto& sample : seen_.samples) {
    if (header.integer() != 0) sample = {std::string(header.text())};
  }
}

std::string JoinOperator::take_notice(All all, bool is_ending) {
  constexpr int64_t kEnoughToJudge = 1000;
  const Seen seen = seen_by(all);
  if (seen.has_matched || std::ranges::min(seen.last_numbers) < (is_ending ? 1 : kEnoughToJudge) ||
      std::exchange(has_told_no_match_, true))
    return "";
  const auto key_of = [&](size_t side) {
    std::string text;
    const std::string key = seen.samples[side].value_or(Seen::Sample()).key;
    for (const KeyPart& part : split_key(key, join_.on.size()))
      text += (text.empty() ? "" : ", ") + (part ? in_quotes(*part) : "null");
    return text;
  };
  return "no events have matched: a left key is " + key_of(0) + " and a right key is " + key_of(1) +
         "; check --on, and that the right time minus the left lies within --between";
}

}  // namespace wmark
