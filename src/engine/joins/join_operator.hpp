#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/joins/join_store.hpp"
#include "engine/missed_rows.hpp"

namespace wmark {

// Publishes a pair as soon as its second event comes, and in an outer join, a left event alone once
// no match can still be on time.
class JoinOperator : public Operator {
 public:
  JoinOperator(OperatorContext& context, const JobShape& shape);

  Verdict add(const Batch& batch, size_t row) override;
  void seal() override;
  [[nodiscard]] Time last_seal(Time newest) override;
  [[nodiscard]] int64_t open_windows() override;
  [[nodiscard]] Time first_changeable(Watermark watermark) const override;
  void publish_corrections() override;
  [[nodiscard]] size_t private_bytes() const override { return 0; }
  void save(SerialWriter& out) override;
  void restore(SerialReader& in) override;
  void save_additions(SerialWriter& out) override;
  void restore_additions(SerialReader& in) override;
  [[nodiscard]] std::string take_notice(bool is_ending) override;

 private:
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
  void look_ahead(const Batch& batch, size_t row);
  Verdict refuse(const Key& key, const JoinEvent& event);
  void match(const Key& key, JoinEvent& left, const JoinEvent& right);
  void await_match(const Key& key, const JoinEvent& left);
  void publish(RowKind kind, const Key& key, const JoinEvent& left, const JoinEvent* right);
  void set_group(const Key& key, const JoinEvent* left, const JoinEvent* right);
  void plan_next_seal();

  OperatorContext& context_;
  JoinShape join_;
  CellLayout layout_;
  MissedRows missed_;
  std::array<JoinStore, 2> stores_;
  TextLoader loader_;
  std::array<int64_t, 2> counts_{};
  Time next_freeing_ = -kTimeLimit;
  std::string group_;
  std::string key_text_;
  bool has_unnormalized_keys_ = false;  // The first version stored keys as they were written.

  bool has_matched_ = false;
  bool has_told_no_match_ = false;
  std::array<std::optional<std::string>, 2> sample_keys_;  // Null only if all have been.
};

}  // namespace wmark
