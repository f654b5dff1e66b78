#pragma once

#include <vector>

#include "engine/missed_rows.hpp"
#include "engine/sessions/alarms.hpp"
#include "engine/sessions/group_sessions.hpp"
#include "engine/sessions/sealed_sessions.hpp"

namespace wmark {

// Session windows. A session seals once the watermark is past its end, since an event at its very
// end still joins it.
class SessionOperator final : public Operator {
 public:
  SessionOperator(OperatorContext& context, const JobShape& shape);

  void add(const SequencedEvents& input) override;
  void try_sums(const Batch& batch, size_t row) override;
  void seal(bool with_corrections) override;
  void publish_corrections() override;

  [[nodiscard]] Time next_seal() const override { return alarms_.next(); }
  [[nodiscard]] Time last_seal(Time newest) override;
  [[nodiscard]] int64_t open_windows(All all) override;
  [[nodiscard]] size_t private_bytes() const override;
  [[nodiscard]] size_t cost_of_measuring() const override {
    return static_cast<size_t>(session_count_);
  }

  void prepare_save() override;
  void save(All all, SerialWriter& header) override;
  void restore(SerialReader& header) override;

 private:
  enum Phase { corrections_phase, seals_phase, missed_phase };  // See RowOrder.
  using GroupId = KeyTable::Index;

  struct Group {
    GroupSessions unpublished;
    Time alarm = kNever;  // No later than the end of its first session that is not complete.
    bool is_unsaved = false;
    bool has_corrections = false;
  };

  struct Complete {
    GroupId group;
    Session session;
  };

  [[nodiscard]] bool is_complete(Time end) const { return context_.watermark.has_sealed(end + 1); }
  [[nodiscard]] bool corrects(Time end) const {
    return context_.rules.corrects(end + 1, context_.watermark);
  }

  Verdict add_one(const Batch& batch, size_t row);
  GroupId add_group(const Key& key);
  void prefetch_group(GroupId id) const;
  Verdict refuse(const Batch& batch, size_t row, Window window, Time judged_end);
  Session& session_over(GroupId id, Window span);
  void schedule(GroupId id, Time end);
  void note_change(GroupId id);
  void wake(const Alarm& alarm);
  void take_complete(GroupId id);
  void publish_complete();
  void publish_session(const Key& group, Session& session);
  void publish(const Row& row);
  void forget_empty_groups();

  OperatorContext& context_;
  CellLayout layout_;
  Duration gap_;
  SealedSessions sealed_;
  MissedRows missed_;
  KeyTable names_;
  std::vector<Group, LargeAllocator<Group>> groups_;  // One for each name.
  Alarms alarms_;
  std::vector<GroupId> with_corrections_;
  std::vector<GroupId> unsaved_;
  int64_t session_count_ = 0;
  bool has_corrections_ = false;

  // Scratch buffers, kept to avoid reallocation.
  std::vector<Alarm> rung_;
  std::vector<Complete> complete_;
  std::vector<Decimal> values_;
};

}  // namespace wmark
