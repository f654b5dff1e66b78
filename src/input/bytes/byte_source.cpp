#include "input/bytes/byte_source.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

size_t RewrittenBytes::read(std::span<char> into) {
  while (taken_ == out_.size()) {
    if (fault_) throw InputFault(*fault_);
    if (ended_) return 0;
    const size_t count = source_->read(into);
    ended_ = count == 0;
    out_.clear();
    taken_ = 0;
    try {
      if (const size_t in_place = rewrite(into.first(count), out_); in_place > 0) return in_place;
    } catch (const InputFault& fault) {
      fault_ = fault;
    }
  }
  const size_t count = out_.copy(into.data(), into.size(), taken_);
  taken_ += count;
  return count;
}

bool PeekedBytes::peek_more() {
  if (ended_) return false;
  head_.erase(0, std::exchange(taken_, 0));
  const size_t size = head_.size();
  head_.resize(size + std::clamp<size_t>(size, 4 << 10, 1 << 20));
  size_t count = 0;
  try {
    count = source_->read(std::span(head_).subspan(size));
  } catch (const InputFault& fault) {
    if (size == 0) throw;
    fault_ = fault;
  }
  head_.resize(size + count);
  ended_ = count == 0;
  return !ended_;
}

bool PeekedBytes::starts_with(std::string_view prefix) {
  while (head().size() < prefix.size() && prefix.starts_with(head()) && peek_more()) {
  }
  return head().starts_with(prefix);
}

bool PeekedBytes::jump(int64_t bytes) {
  const int64_t peeked = std::min(bytes, std::ssize(head()));
  if (bytes > peeked && !source_->jump(bytes - peeked)) return false;
  skip(static_cast<size_t>(peeked));
  return true;
}

size_t PeekedBytes::read(std::span<char> into) {
  if (head().empty()) {
    check_intact();
    return ended_ ? 0 : source_->read(into);
  }
  const size_t count = head().copy(into.data(), into.size());
  taken_ += count;
  if (head().empty()) {
    std::string().swap(head_);
    taken_ = 0;
  }
  return count;
}

}  // namespace wmark
