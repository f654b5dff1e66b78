#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/joins/join_store.hpp"
#include "engine/missed_rows.hpp"

namespace wmark {

// Publishes a pair as soon as its second event comes, and in an outer join, a left event alone once
// no match can still be on time.
class JoinOperator final : public Operator {
 public:
  JoinOperator(OperatorContext& context, const JobShape& shape);

  void add(const SequencedEvents& input) override;
  void seal(bool with_corrections) override;
  void publish_corrections() override;

  [[nodiscard]] Time next_seal() const override { return next_deadline_; }
  [[nodiscard]] Time last_seal(Time newest) override;
  [[nodiscard]] int64_t open_windows(All all) override;
  [[nodiscard]] std::string take_notice(All all, bool is_ending) override;
  [[nodiscard]] int64_t last_number(size_t side) const override { return seen_.last_numbers[side]; }
  [[nodiscard]] size_t private_bytes() const override { return 0; }

  void save(All all, SerialWriter& header) override;
  void restore(SerialReader& header) override;
  void save_additions(All all, SerialWriter& header) override;
  void restore_additions(SerialReader& header) override;

  // See OperatorKind.
  [[nodiscard]] static Time first_changeable(const LateRules& rules, Watermark watermark) {
    return std::min(rules.first_correctable(watermark) - 1, watermark.time);
  }

  // What a key of the table `awaiting_match` holds: where a left event is in the JoinStore.
  struct Awaited {
    size_t place = 0;
    std::string_view key;
  };
  [[nodiscard]] static Awaited awaited_in(std::string_view table_key);

 private:
  // What the notice of a join that matches nothing needs.
  struct Seen {
    struct Sample {
      std::string key;
      int64_t number = 0;
    };
    std::array<int64_t, 2> last_numbers{};
    bool has_matched = false;
    std::array<std::optional<Sample>, 2>
        samples;  // Each side's first key that is not null, if any.

    void offer(size_t side, std::string_view key, int64_t number);
  };
  [[nodiscard]] static Seen seen_by(All all);

  static Window minute_of(Time time) {
    return {floor_to(time, kMinute), floor_to(time, kMinute) + kMinute};
  }

  // The watermark at which no match for a left event can be on time any more.
  [[nodiscard]] Time deadline_of(Time left) const { return left + join_.most + 1; }

  // The times of the other side's events that match one of the side in hand, both included.
  [[nodiscard]] std::pair<Time, Time> reach_of(Time time) const {
    if (context_.side == 0) return {time + join_.least, time + join_.most};
    return {time - join_.most, time - join_.least};
  }

  template <typename Visit>
  void for_each_match(const Key& given, const Key& key, Time time, Visit visit);
  Verdict add_one(const Batch& batch, size_t row, int64_t number);
  void look_ahead(const Batch& batch, size_t row);
  Verdict refuse(const Key& key, const JoinEvent& event);
  void match(const Key& key, JoinEvent& left, const JoinEvent& right);
  void await_match(const Key& key, const JoinEvent& left);
  void publish(RowKind kind, const Key& key, const JoinEvent& left, const JoinEvent* right);
  // The group of these events' row, as JoinShape describes it. Valid until the next call.
  std::string_view group_of(const Key& key, const JoinEvent* left, const JoinEvent* right);
  void publish_unmatched(const TableId& due);
  void find_next_deadline();

  OperatorContext& context_;
  JoinShape join_;
  CellLayout layout_;
  MissedRows missed_;
  std::array<JoinStore, 2> stores_;
  TextLoader loader_;
  Seen seen_;
  Time next_deadline_ = kNever;
  Time next_freeing_ = -kTimeLimit;
  std::string group_;
  std::string key_text_;
  bool has_unnormalized_keys_ = false;  // Format 1 stored keys as they were written.
  bool has_missed_ = false;
  bool has_told_no_match_ = false;
};

}  // namespace wmark
