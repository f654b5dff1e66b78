#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// Of the Arrow C stream interface. Whatever takes one moves it out, and releases it.
struct ArrowArrayStream;

// wmark as a library. Commands, flags and results are those of `wm`.
#pragma GCC visibility push(default)
namespace wmark {

// Something that the caller can put right.
class Failure : public std::runtime_error {
 public:
  Failure(int exit_code, const std::string& message)
      : std::runtime_error(message), exit_code_(exit_code) {}
  [[nodiscard]] int exit_code() const { return exit_code_; }  // As `wm` would give.

 private:
  int exit_code_;
};

// What `wm` would have printed.
struct Result {
  std::string output;
  std::vector<std::string> notices;
};

// Runs a command, such as {"close", "events.jsonl", "--size=60", "--lateness=30s"}. With `events`,
// that stream is its last source. Any threads may call this at once.
[[nodiscard]] Result call(std::vector<std::string> words, ArrowArrayStream* events = nullptr);

// `wm run`, given its events a part at a time. Each call returns the rows that it published. It
// keeps its state in memory, and is for one thread at a time.
class Job {
 public:
  explicit Job(const std::vector<std::string>& flags);
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  [[nodiscard]] Result add(ArrowArrayStream& events);
  [[nodiscard]] Result publish_corrections();  // Otherwise they wait for the next seal.
  [[nodiscard]] Result finish();               // Seals every open window.

 private:
  struct [[gnu::visibility("hidden")]] State;
  std::unique_ptr<State> state_;
};

}  // namespace wmark
#pragma GCC visibility pop
