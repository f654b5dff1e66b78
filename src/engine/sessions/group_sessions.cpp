#include "engine/sessions/group_sessions.hpp"

#include <utility>

namespace wmark {

Session& GroupSessions::covering(Window span, const CellLayout& layout) {
  if (last_ && last_->window.end < span.start) add_earlier(take_last());
  if (!last_) return last_.emplace(span, layout);

  const auto absorb_earlier = [&](Session& merged) {
    if (!earlier_) return;
    auto other = earlier_->lower_bound(span.start);
    for (; other != earlier_->end() && other->second.window.start <= span.end;
         other = earlier_->erase(other)) {
      merged.absorb(std::move(other->second), layout);
    }
    if (earlier_->empty()) earlier_.reset();
  };
  if (last_->window.start <= span.end) {
    last_->window = last_->window.joined(span);
    absorb_earlier(*last_);
    return *last_;
  }
  Session apart(span, layout);
  absorb_earlier(apart);
  return add_earlier(std::move(apart));
}

Session& GroupSessions::add_earlier(Session session) {
  if (!earlier_) earlier_ = std::make_unique<std::map<Time, Session>>();
  const Time end = session.window.end;
  return earlier_->emplace(end, std::move(session)).first->second;
}

Session GroupSessions::take_first() {
  if (!earlier_) return take_last();
  Session first = std::move(earlier_->extract(earlier_->begin()).mapped());
  if (earlier_->empty()) earlier_.reset();
  return first;
}

Session GroupSessions::take_last() {
  Session last = std::move(last_.value());
  last_.reset();
  return last;
}

}  // namespace wmark
