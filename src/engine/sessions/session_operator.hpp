#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <queue>
#include <string>
#include <vector>

#include "engine/missed_rows.hpp"
#include "engine/sessions/sealed_sessions.hpp"

namespace wmark {

// Session windows. A session seals once the watermark is past its end, since an event at its very
// end still joins it.
class SessionOperator : public Operator {
 public:
  SessionOperator(OperatorContext& context, const JobShape& shape);

  Verdict add(const Batch& batch, size_t row) override;
  void seal() override;
  [[nodiscard]] Time last_seal() override;
  [[nodiscard]] int64_t open_windows() override { return session_count_; }
  void publish_corrections() override;
  [[nodiscard]] size_t private_bytes() const override;
  void save(SerialWriter& out) override;
  void restore(SerialReader& in) override;

 private:
  using Sessions = std::map<Time, Session>;  // By their ends, and so by their starts too.

  // Lives for as long as it has sessions or a list below names it.
  struct Group {
    Sessions unpublished;
    Time alarm = kNever;  // No later than the end of its first session that is not complete.
    int references = 0;
    bool is_unsaved = false;
    bool has_corrections = false;
    std::string name;  // The text of its key.
  };
  using Alarm = std::pair<Time, Group*>;

  struct Complete {
    Group* group;
    Sessions::node_type session;
  };

  [[nodiscard]] bool is_complete(Time end) const { return context_.watermark.has_sealed(end + 1); }
  [[nodiscard]] bool corrects(Time end) const {
    return context_.rules.corrects(end + 1, context_.watermark);
  }

  [[nodiscard]] Group* find(const Key& key) const;
  Group& add_group(const Key& key);
  void prefetch(const std::vector<Key>& keys, size_t row) const;
  Verdict refuse(const Batch& batch, size_t row, Window window, Time judged_end);
  Session& session_over(Group& group, Window span);
  void schedule(Group& group, Time end);
  void note_change(Group& group);
  void take_complete(Group& group, std::vector<Complete>& complete);
  void publish(std::vector<Complete>& complete);
  void publish_session(const Key& group, Session& session);
  void release(Group& group);

  OperatorContext& context_;
  CellLayout layout_;
  Duration gap_;
  SealedSessions sealed_;
  MissedRows missed_;
  absl::flat_hash_map<Key, std::unique_ptr<Group>, Key::Hash> groups_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  std::vector<Group*> with_corrections_;
  std::vector<Group*> unsaved_;
  int64_t session_count_ = 0;
  std::vector<Decimal> values_;
};

}  // namespace wmark
