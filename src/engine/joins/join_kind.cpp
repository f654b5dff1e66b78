#include "engine/joins/join_kind.hpp"

#include <algorithm>

#include "engine/joins/join_key.hpp"
#include "engine/joins/join_operator.hpp"
#include "engine/shards/key_groups.hpp"

namespace wmark {
namespace {

// Any move of the watermark may leave a left event of an outer join alone. An inner join has no
// seals to wait for, and needs a barrier only to free old events.
class JoinSchedule final : public BarrierSchedule {
 public:
  explicit JoinSchedule(bool is_outer) : distance_(is_outer ? 1 : kMinute) {}

  [[nodiscard]] Time next_barrier(Watermark watermark) const override {
    return watermark.time + distance_;
  }
  [[nodiscard]] bool releases_corrections(Watermark /*watermark*/,
                                          const std::function<Time()>& /*next_seal*/) override {
    return false;
  }

 private:
  Duration distance_;
};

class JoinKind final : public OperatorKind {
 public:
  explicit JoinKind(const JobShape& shape) : OperatorKind(shape), join_(*shape.join) {}

  [[nodiscard]] std::unique_ptr<Operator> make_operator(OperatorContext& context) const override {
    return std::make_unique<JoinOperator>(context, shape_);
  }
  [[nodiscard]] std::unique_ptr<BarrierSchedule> make_schedule() const override {
    return std::make_unique<JoinSchedule>(join_.is_outer);
  }
  [[nodiscard]] Time first_changeable(const LateRules& rules, Watermark watermark) const override {
    return JoinOperator::first_changeable(rules, watermark);
  }

  [[nodiscard]] const std::vector<std::string>& key_fields() const override { return join_.on; }
  [[nodiscard]] size_t key_columns() const override { return 2; }
  [[nodiscard]] bool numbers_events() const override { return true; }

  void key_groups_of(std::span<const Key> keys, uint8_t* groups) const override {
    std::string room;
    for (const Key& key : keys) *groups++ = key_group_of(normal_join_key(key, room));
  }

  [[nodiscard]] std::optional<std::string_view> owner_of(const TableId& table,
                                                         std::string_view key) const override {
    if (table.kind == TableId::Kind::awaiting_match) return JoinOperator::awaited_in(key).key;
    return fields_of(key, 0, join_.on.size());
  }

  [[nodiscard]] ValueType type_of_value(size_t value) const override {
    return value >= JoinShape::left_time ? ValueType::time : OperatorKind::type_of_value(value);
  }
  [[nodiscard]] bool lists_events() const override { return true; }

  [[nodiscard]] Window reach_of(Window window) const override {
    return {window.start + std::min<Duration>(join_.least, 0),
            window.end + std::max<Duration>(join_.most, 0)};
  }

  [[nodiscard]] std::vector<std::string> tags_of(std::string_view group,
                                                 ConstCells values) const override {
    const auto of_side = [&](size_t side) {
      return tag(fields_of(group, 0, join_.on.size()),
                 fields_of(group, join_.first_field_of(side), 1),
                 values[JoinShape::left_time + side]);
    };
    return {of_side(0), of_side(1)};
  }

  // A join's evidence has the join key as its group.
  [[nodiscard]] std::optional<std::string> tag_of(const LateEvidence& event,
                                                  Window /*window*/) const override {
    return tag(event.group, event.id, in_seconds(event.event_time));
  }

 private:
  // The part of a key's text that holds `count` of its fields.
  static std::string_view fields_of(std::string_view key, size_t first, size_t count) {
    for (; first > 0; --first) key.remove_prefix(key.find(Key::kSeparator) + 1);
    size_t end = key.find(Key::kSeparator);
    for (; count > 1; --count) end = key.find(Key::kSeparator, end + 1);
    return key.substr(0, end);
  }

  static std::string tag(std::string_view key, std::string_view id, Decimal seconds) {
    std::string room;
    std::string text;
    SerialWriter out(text);
    out.text(normal_join_key(Key(key), room).text());
    out.text(id);
    out.decimal(seconds);
    return text;
  }

  const JoinShape& join_;
};

}  // namespace

std::unique_ptr<OperatorKind> make_join_kind(const JobShape& shape) {
  return std::make_unique<JoinKind>(shape);
}

}  // namespace wmark
