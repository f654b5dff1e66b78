#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace wmark {

// A queue of bytes in a nameless temporary file, which is made when it is first needed.
class Spool {
 public:
  // Returns false, and keeps none of them, if there is no room.
  [[nodiscard]] bool push(std::string_view bytes);
  // Valid until the next call. Empty if the queue is.
  [[nodiscard]] std::string_view pop(size_t most);
  [[nodiscard]] bool empty() const { return begin_ == end_; }

 private:
  Descriptor file_;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  std::string popped_;
};

}  // namespace wmark
