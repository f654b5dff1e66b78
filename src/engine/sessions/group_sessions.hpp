#pragma once

#include <map>
#include <memory>
#include <optional>

#include "engine/sessions/session.hpp"

namespace wmark {

// One group's sessions, no two of which touch. There is nearly always just one, so the last is
// stored inline and only the earlier ones are allocated.
class GroupSessions {
 public:
  [[nodiscard]] bool empty() const { return !last_; }
  [[nodiscard]] int64_t size() const {
    return (last_ ? 1 : 0) + (earlier_ ? std::ssize(*earlier_) : 0);
  }

  // The first that ends at `time` or later, or null.
  [[nodiscard]] const Session* first_from(Time time) const {
    if (earlier_) {
      const auto earlier = earlier_->lower_bound(time);
      if (earlier != earlier_->end()) return &earlier->second;
    }
    return last_ && last_->window.end >= time ? &*last_ : nullptr;
  }

  // Calls `visit(session)` in order, for those that overlap or touch the span.
  template <typename Visit>
  void for_each(Visit visit, Window span = {kNoTime, kNever}) const {
    for (const Session* session = first_from(span.start);
         session != nullptr && session->window.start <= span.end;
         session = first_from(session->window.end + 1)) {
      visit(*session);
    }
  }

  // Merges the sessions that touch the span into one that covers it.
  Session& covering(Window span, const CellLayout& layout);
  [[nodiscard]] Session take_first();

 private:
  Session& add_earlier(Session session);
  [[nodiscard]] Session take_last();

  std::optional<Session> last_;
  std::unique_ptr<std::map<Time, Session>> earlier_;  // By their ends. Null if there are none.
};

}  // namespace wmark
