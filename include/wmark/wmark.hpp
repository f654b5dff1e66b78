#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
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

// Named options, as in a TOML file: Options().set("size", "1m").set("by", "region").set("final").
// A name is a flag of `wm` without its leading dashes, and may have underscores for the others.
class Options {
 public:
  // Set a name again to repeat its flag. A switch has no value.
  Options& set(std::string name, std::string value = {}) {
    all_.emplace_back(std::move(name), std::move(value));
    return *this;
  }
  [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& all() const { return all_; }

 private:
  std::vector<std::pair<std::string, std::string>> all_;
};

// Runs a command on these files, topics or ledger. With `events`, that stream is its last source.
// Any threads may call this at once.
[[nodiscard]] Result call(const std::string& command, const std::vector<std::string>& sources,
                          const Options& options, ArrowArrayStream* events = nullptr);

// The same from the words of a command line: {"close", "events.jsonl", "--size=60",
// "--lateness=30s"}.
[[nodiscard]] Result call(std::vector<std::string> words, ArrowArrayStream* events = nullptr);

// `wm run`, given its events a part at a time. Each call returns the rows that it published. It
// keeps its state in memory, and is for one thread at a time.
class Job {
 public:
  explicit Job(const Options& options);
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
