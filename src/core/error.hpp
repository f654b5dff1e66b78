#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wmark {

// The values are the exit codes of `wm`.
enum class ErrorKind { failure = 1, usage = 2, not_found = 3, bad_data = 4, check_failed = 5 };

// Something that the user can put right. Any other exception is a bug in wmark.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

// Reports `errno` for an action such as "cannot read events.jsonl".
[[noreturn]] void throw_system_error(std::string_view action);
[[noreturn]] void throw_no_such_file(const std::string& path);

// Receives warnings and notices for the user, which do not stop the work.
using Notify = std::function<void(const std::string&)>;

// The result of reading a value from text. Bad records are routine, so this is not an exception.
template <typename T>
struct Parsed {
  T value{};
  const char* problem = nullptr;  // A predicate for the quoted text, such as "is not a number".

  explicit operator bool() const { return problem == nullptr; }
};

}  // namespace wmark
