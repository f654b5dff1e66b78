#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace wmark {

// Stores many small strings. Their addresses are stable until `clear`, even if the arena is moved.
// It is safe to read eight bytes from the start of any stored string.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = default;
  ~Arena() = default;

  std::string_view keep(std::string_view text) {
    const size_t room = text.size() + 8;
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < room) {
      const size_t capacity = std::max(room, std::clamp<size_t>(bytes_, 64, 1 << 20));
      chunks_.emplace_back().reserve(capacity);
      bytes_ += capacity;
    }
    std::vector<char>& chunk = chunks_.back();
    chunk.insert(chunk.end(), text.begin(), text.end());
    return {chunk.data() + chunk.size() - text.size(), text.size()};
  }

  // Keeps the newest chunk for reuse.
  void clear() {
    if (chunks_.empty()) return;
    chunks_.erase(chunks_.begin(), chunks_.end() - 1);
    chunks_[0].clear();
    bytes_ = chunks_[0].capacity();
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  std::vector<std::vector<char>> chunks_;
  size_t bytes_ = 0;
};

}  // namespace wmark
